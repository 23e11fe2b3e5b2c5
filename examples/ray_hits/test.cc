#include "common/Meshes.hh"
#include "gen/RayHits.hh"

#include <gtest/gtest.h>

#include <numeric>

namespace {

int total_of_three_ways(const Bacon::Array<Bacon::Ray>& rays, const Bacon::Mesh& mesh) {
    RayHits kernels;
    const auto triangles = kernels.triangles_of(mesh);
    const Bacon::Array<int> hits = kernels.count_all_pairs(rays, triangles);
    EXPECT_TRUE(kernels.count_with_boxes(rays, triangles, kernels.boxes_of(triangles)) == hits);
    EXPECT_TRUE(kernels.count_through_mesh(rays, mesh) == hits);
    return std::accumulate(hits.begin(), hits.end(), 0);
}

TEST(RayHits, RaysThatEnterAClosedSurfaceLeaveIt) {
    const int total = total_of_three_ways(RayHits().make_beam(1000), examples::knot(65, 6));
    EXPECT_GT(total, 500);
    EXPECT_EQ(total % 2, 0);
}

TEST(RayHits, EachRayFromTheMiddleOfABallCrossesOneTriangle) {
    Bacon::Array<Bacon::Ray> rays = RayHits().make_beam(1000);
    for (Bacon::Ray& ray : rays) ray.origin = {0, 0, 0};
    EXPECT_EQ(total_of_three_ways(rays, examples::bumpy_ball(15, 26)), 1000);
}

} // namespace
