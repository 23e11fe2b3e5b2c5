#include "array/extents.hh"

#include <algorithm>
#include <climits>

namespace Bacon::inline BACON_ABI::detail {

std::string bracketed(std::span<const std::int64_t> numbers) {
    std::string text = "[";
    for (const std::int64_t number : numbers) {
        if (text.size() > 1) text += ", ";
        text += std::to_string(number);
    }
    return text + "]";
}

Extents::Extents(std::span<const std::int64_t> slowest_first, std::size_t element_bytes)
    : rank(slowest_first.size()), element(element_bytes) {
    std::ranges::copy(slowest_first, padded.end() - rank);
}

const char* Extents::flaw() const {
    const auto [least, greatest] = std::ranges::minmax(padded);
    if (least < 0) return "has a negative extent";
    if (greatest > INT_MAX) return "has an extent above 2147483647";
    if (padded[0] * padded[1] > INT_MAX) return "has more than 2147483647 planes";
    std::int64_t total = least == 0 ? 0 : static_cast<std::int64_t>(element);
    for (const std::int64_t extent : padded)
        if (__builtin_mul_overflow(total, extent, &total)) return "is too large for any memory";
    return nullptr;
}

std::array<int, 4> Extents::shape() const {
    std::array<int, 4> narrow{};
    std::ranges::copy(padded, narrow.begin());
    return narrow;
}

} // namespace Bacon::inline BACON_ABI::detail
