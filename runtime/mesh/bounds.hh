#pragma once

#include <Bacon/detail/Vector.hh>

#include <limits>

namespace Bacon::inline BACON_ABI::detail {

/// x, y, z and a spare, in one SIMD register.
using Point = float __attribute__((vector_size(16)));

inline Point point_of(const float3& p) { return Point{p.x, p.y, p.z, 0}; }
inline float3 float3_of(Point p) { return {p[0], p[1], p[2]}; }
inline Point lower_of(Point a, Point b) { return a < b ? a : b; }
inline Point higher_of(Point a, Point b) { return a > b ? a : b; }

struct Bounds {
    Point low, high;

    static Bounds empty() {
        constexpr float infinity = std::numeric_limits<float>::infinity();
        return {Point{} + infinity, Point{} - infinity};
    }

    void add(const Bounds& other) {
        low = lower_of(low, other.low);
        high = higher_of(high, other.high);
    }
    void add(Point point) { add({point, point}); }

    [[nodiscard]] bool is_same_as(const Bounds& other) const {
        const auto same = (low == other.low) & (high == other.high);
        return same[0] && same[1] && same[2];
    }
    [[nodiscard]] bool holds(const Bounds& other) const {
        return is_same_as({lower_of(low, other.low), higher_of(high, other.high)});
    }
    [[nodiscard]] Point size() const { return high - low; }
    [[nodiscard]] int longest_axis() const {
        const Point s = size();
        return s[0] >= s[1] && s[0] >= s[2] ? 0 : s[1] >= s[2] ? 1 : 2;
    }
    [[nodiscard]] float half_area() const {
        const Point s = size();
        return s[0] * s[1] + s[2] * (s[0] + s[1]);
    }

    /// A test of the shape inside rounds in proportion to the shape's size, so it can claim a ray
    /// that passes just outside. The slack also outlasts the rounding of the bounds themselves.
    [[nodiscard]] Bounds with_slack() const {
        const Point reach = higher_of(-low, high);
        const Point slack = size()[longest_axis()] * 0x1p-20F + reach * 0x1p-23F;
        return {low - slack, high + slack};
    }
};

} // namespace Bacon::inline BACON_ABI::detail
