#include "contour.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace {

using Bacon::float3;
using Shape = DualContouring::Shape;

/// Whether faces run along each edge as often one way as the other.
bool is_closed(const Bacon::Mesh& mesh) {
    std::map<std::pair<int, int>, int> balance;
    for (const Bacon::int3& face : mesh.faces())
        for (int i = 0; i < 3; ++i) {
            const int from = face[i], to = face[(i + 1) % 3];
            balance[std::minmax(from, to)] += from < to ? 1 : -1;
        }
    return std::ranges::all_of(balance, [](const auto& edge) { return edge.second == 0; });
}

double volume(const Bacon::Mesh& mesh) {
    const Bacon::Array<float3> vertices = mesh.vertices();
    double total = 0;
    for (const Bacon::int3& face : mesh.faces()) {
        const float3 a = vertices.get(face.x), b = vertices.get(face.y), c = vertices.get(face.z);
        total += a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
                 a.z * (b.x * c.y - b.y * c.x);
    }
    return total / 6;
}

TEST(DualContouring, ABallIsClosedAndHasItsVolume) {
    const Bacon::Mesh mesh = contour({Shape::ball, 32});
    EXPECT_TRUE(is_closed(mesh));
    EXPECT_NEAR(volume(mesh) / (4 * M_PI / 3 * std::pow(0.75, 3)), 1, 0.01);
}

TEST(DualContouring, ACubeKeepsItsCorners) {
    const Bacon::Mesh mesh = contour({Shape::cube, 12});
    const auto is_corner = [](const float3& v) {
        return std::min({std::abs(v.x), std::abs(v.y), std::abs(v.z)}) > 0.57 - 1e-3;
    };
    EXPECT_EQ(std::ranges::count_if(mesh.vertices(), is_corner), 8);
    EXPECT_NEAR(volume(mesh) / std::pow(2 * 0.57, 3), 1, 2e-3);
}

TEST(DualContouring, TheListsChangeNothing) {
    const Bacon::Mesh listed = contour({Shape::asteroid, 24}),
                      all = contour({Shape::asteroid, 24}, true);
    EXPECT_TRUE(is_closed(listed));
    EXPECT_EQ(listed.faces().size(), all.faces().size());
    EXPECT_NEAR(volume(listed), volume(all), 1e-5);
    EXPECT_LT(5 * listed.vertices().size(), all.vertices().size());
}

} // namespace
