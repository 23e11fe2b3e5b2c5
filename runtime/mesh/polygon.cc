// Cuts ears off a polygon, in the coordinate plane where it looks largest.
#include "mesh/polygon.hh"

#include "io/problem.hh"

#include <algorithm>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int most_concave_corners = 10000;

/// Twice the area of a triangle: positive if it runs anticlockwise.
double turn(const double2& a, const double2& b, const double2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Runs anticlockwise.
std::vector<double2> flattened(std::span<const float3> corners) {
    std::vector<double2> best;
    double largest = -1;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double2> points;
        for (const float3& p : corners) points.push_back({p[(axis + 1) % 3], p[(axis + 2) % 3]});
        double area = 0;
        for (std::size_t i = 2; i < points.size(); ++i)
            area += turn(points[0], points[i - 1], points[i]);
        if (std::abs(area) <= largest) continue;
        largest = std::abs(area);
        for (double2& point : points) point.x *= area < 0 ? -1 : 1;
        best = std::move(points);
    }
    return best;
}

class Outline {
  public:
    explicit Outline(std::span<const float3> corners)
        : points(flattened(corners)), next(points.size()), previous(points.size()) {
        const int count = static_cast<int>(points.size());
        for (int i = 0; i < count; ++i) previous[next[i] = (i + 1) % count] = i;
        for (int i = 0; i < count; ++i)
            if (turn_at(i) < 0) inward.push_back(i);
        if (!inward.empty() && count > most_concave_corners)
            throw Problem{"a concave face is past the limit of " +
                          counted(most_concave_corners, "corner")};
    }

    std::vector<int3> triangles() {
        std::vector<int3> result;
        int corner = 1;
        for (std::size_t left = points.size(); left >= 3; --left) {
            corner = find_ear(corner, left);
            const int before = previous[corner], after = next[corner];
            result.push_back({before, corner, after});
            previous[next[before] = after] = before;
            std::erase_if(inward, [&](int i) { return i == corner || turn_at(i) > 0; });
            corner = after;
        }
        return result;
    }

  private:
    [[nodiscard]] double turn_at(int corner) const {
        return turn(points[previous[corner]], points[corner], points[next[corner]]);
    }

    [[nodiscard]] bool is_ear(int corner) const {
        const double2 &a = points[previous[corner]], &b = points[corner], &c = points[next[corner]];
        const auto is_inside = [&](int other) {
            const double2& p = points[other];
            return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && p != a &&
                   p != b && p != c;
        };
        const bool is_repeated = a == b || b == c;
        return is_repeated || (turn(a, b, c) > 0 && std::ranges::none_of(inward, is_inside));
    }

    /// A polygon that crosses itself, or has no area, can run out of ears. The rest is then a fan.
    int find_ear(int start, std::size_t left) {
        int corner = start;
        for (std::size_t tried = 0; has_ears && tried < left; ++tried, corner = next[corner])
            if (is_ear(corner)) return corner;
        has_ears = false;
        return start;
    }

    std::vector<double2> points;
    std::vector<int> next, previous;
    std::vector<int> inward; ///< Only these can lie inside an ear.
    bool has_ears = true;
};

} // namespace

std::vector<int3> triangulate(std::span<const float3> corners) {
    if (corners.size() == 3) return {{0, 1, 2}};
    return Outline(corners).triangles();
}

} // namespace Bacon::inline BACON_ABI::detail
