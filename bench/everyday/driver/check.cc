#include "everyday/driver/check.hh"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace everyday {
namespace {

/// In the terms of a tolerance. The mean is NaN if a value is, or if all the expected ones are
/// zero.
Tolerance difference(const std::vector<double>& found, const std::vector<double>& expected) {
    double largest_gap = 0, largest_value = 0, total_gap = 0, total_value = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double gap = std::abs(found[i] - expected[i]);
        largest_gap = std::max(largest_gap, gap);
        largest_value = std::max(largest_value, std::abs(expected[i]));
        total_gap += gap;
        total_value += std::abs(expected[i]);
    }
    return {.worst = largest_gap / largest_value, .mean = total_gap / total_value};
}

} // namespace

void check(const Row& row, const std::vector<Side>& sides) {
    for (const Side& side : sides) side.run();
    const Numbers expected = sides.back().result();
    const double usual = expected.whole ? 0 : 1e-4;
    const Tolerance allowed = row.tolerance.value_or(Tolerance{usual, usual});
    for (std::size_t i = 0; i + 1 < sides.size(); ++i) {
        const Numbers found = sides[i].result();
        std::ostringstream message;
        message << (i == 0 ? "the kernel" : "'" + sides[i].label + "'");
        if (found.values.size() != expected.values.size()) {
            message << " gives " << found.values.size() << " numbers, and the peer "
                    << expected.values.size();
            throw std::runtime_error(message.str());
        }
        const Tolerance gap = difference(found.values, expected.values);
        if (!(gap.worst <= allowed.worst && gap.mean <= allowed.mean)) {
            message << " differs from the peer by " << gap.worst << " at worst, and " << gap.mean
                    << " on average";
            throw std::runtime_error(message.str());
        }
    }
}

} // namespace everyday
