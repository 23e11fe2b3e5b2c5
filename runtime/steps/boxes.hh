// Arithmetic on boxes.
#pragma once

#include <Bacon/detail/Grid.hh>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

[[nodiscard]] inline Box overlap(Box a, const Box& b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
        a.end[axis] = std::min(a.end[axis], b.end[axis]);
    }
    return a;
}

/// The smallest box that holds both.
[[nodiscard]] inline Box hull(Box a, const Box& b) {
    if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
    for (int axis = 0; axis < 3; ++axis) {
        a.begin[axis] = std::min(a.begin[axis], b.begin[axis]);
        a.end[axis] = std::max(a.end[axis], b.end[axis]);
    }
    return a;
}

[[nodiscard]] inline Box slice(Box box, int axis, std::int64_t begin, std::int64_t end) {
    box.begin[axis] = begin;
    box.end[axis] = end;
    return box;
}

[[nodiscard]] inline double points_in(const Box& box) {
    return box.is_empty()
               ? 0
               : static_cast<double>(box.length(0)) * static_cast<double>(box.length(1)) *
                     static_cast<double>(box.length(2));
}

[[nodiscard]] inline bool is_within(const Box& inner, const Box& outer) {
    return points_in(overlap(inner, outer)) == points_in(inner);
}

[[nodiscard]] inline std::int64_t round_up(std::int64_t number, std::int64_t unit) {
    return (number + unit - 1) / unit * unit;
}

} // namespace Bacon::inline BACON_ABI::detail
