#pragma once

#include <algorithm>

namespace everyday {

/// Calls `visit(col, at)` for each column of a row, where `at(offset)` is a nearby column. Only
/// within `reach` of the ends does it go through `fold`, which leaves the middle a plain loop.
template <class Fold, class Visit>
[[gnu::always_inline]] inline void along_row(int cols, int reach, Fold fold, Visit visit) {
    const int begin = std::min(reach, cols);
    const int end = std::max(begin, cols - reach);
    const auto near_an_end = [&](int col) {
        visit(col, [&](int offset) { return fold(col + offset, cols); });
    };
    for (int col = 0; col < begin; ++col) near_an_end(col);
    for (int col = begin; col < end; ++col) visit(col, [col](int offset) { return col + offset; });
    for (int col = end; col < cols; ++col) near_an_end(col);
}

constexpr auto clamped = [](int index, int size) { return std::clamp(index, 0, size - 1); };
constexpr auto wrapped = [](int index, int size) { return (index + size) % size; };

} // namespace everyday
