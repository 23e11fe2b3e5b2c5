#include "scene/choices.hh"

#include <algorithm>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {

// By Vose's method: each light cell is filled up from a heavy one.
std::vector<Choice> choices_among(std::span<const double> weights) {
    const auto count = std::ranges::count_if(weights, [](double weight) { return weight > 0; });
    const double mean =
        std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(count);
    std::vector<Choice> cells;
    std::vector<double> loads;
    std::vector<int> light, heavy;
    cells.reserve(count);
    loads.reserve(count);
    for (int index = 0; index < std::ssize(weights); ++index) {
        if (weights[index] <= 0) continue;
        (weights[index] < mean ? light : heavy).push_back(static_cast<int>(cells.size()));
        cells.push_back({1, index, index});
        loads.push_back(weights[index] / mean);
    }
    while (!light.empty() && !heavy.empty()) {
        const int taker = light.back(), giver = heavy.back();
        light.pop_back();
        cells[taker].share = static_cast<float>(loads[taker]);
        cells[taker].second = cells[giver].first;
        loads[giver] -= 1 - loads[taker];
        if (loads[giver] >= 1) continue;
        heavy.pop_back();
        light.push_back(giver);
    }
    return cells;
}

} // namespace Bacon::inline BACON_ABI::detail
