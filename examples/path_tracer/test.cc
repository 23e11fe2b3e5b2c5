#include "gen/PathTracer.hh"

#include <Bacon/IO.hh>

#include <gtest/gtest.h>

#include <filesystem>

namespace {

using Bacon::float3;
using Bacon::float4;
using Ball = PathTracer::Ball;
using Surface = PathTracer::Surface;
using Totals = Bacon::Array2D<float4>;

/// One pixel, straight down from 3 above the origin, through a narrow lens.
PathTracer::Scene looking_down_at(const std::vector<Ball>& balls) {
    PathTracer::Scene scene;
    scene.camera = {{0, 3, 0}, {0, 0, 0}, {0, 1, 0}, 0.01, 0, 0, 1, 1};
    scene.balls = Bacon::Array(balls);
    return scene;
}

/// The mean light, and in `w` the mean number of rays.
float4 mean_of(const PathTracer::Scene& scene) {
    constexpr int samples = 20'000;
    Totals totals(1, 1);
    PathTracer().add_frame(totals, scene, samples, 1);
    return totals.get(0) / samples;
}

void expect_near(float4 found, float4 expected) {
    for (int i = 0; i < 4; ++i) EXPECT_NEAR(found[i], expected[i], 1e-3) << i;
}

TEST(PathTracer, TheSkyIsWhiteBelow) { expect_near(mean_of(looking_down_at({})), {1, 1, 1, 1}); }

TEST(PathTracer, AMirrorTintsTheZenith) {
    expect_near(mean_of(looking_down_at({{{0, 0, 0}, {1, 0.5, 0.25}, 1, Surface::metal}})),
                {0.5, 0.35, 0.25, 2});
}

TEST(PathTracer, ALampGivesItsOwnLight) {
    expect_near(mean_of(looking_down_at({{{0, 0, 0}, {3, 2, 1}, 1, Surface::lamp}})), {3, 2, 1, 1});
}

// Weighted by the cosine, the mean height of a direction is 2/3, where the sky's red is 7/12.
TEST(PathTracer, ADiffuseSurfaceAveragesTheSky) {
    EXPECT_NEAR(mean_of(looking_down_at({{{0, 0, 0}, {0.6, 1, 1}}})).x, 0.6 * 7 / 12, 2e-3);
}

// Each surface reflects 4%, so 2 * 0.04 / 1.04 of the light comes from the zenith.
TEST(PathTracer, GlassPassesMostLightHeadOn) {
    EXPECT_NEAR(mean_of(looking_down_at({{{0, 0, 0}, {1, 1, 1}, 1, Surface::glass}})).x,
                1 - 0.5 * 0.08 / 1.04, 4e-3);
}

TEST(PathTracer, ASkyboxHasTheGroundInItsLastRow) {
    PathTracer::Scene scene = looking_down_at({});
    scene.sky.picture = Bacon::Array2D<float3>(2, 1, {{1, 1, 1}, {0.5, 0, 1}});
    expect_near(mean_of(scene), {0.25, 0, 1, 1});
}

// The furnace test: white balls lose no light, so under an even sky they cannot be seen.
TEST(PathTracer, AWhiteBallIsInvisibleUnderAnEvenSky) {
    for (const Surface surface : {Surface::diffuse, Surface::metal}) {
        PathTracer::Scene scene = looking_down_at({{{0, 0, 0}, {1, 1, 1}, 1, surface, 0.8}});
        scene.camera = {{0, 0, 3}, {0, 0, 0}, {0, 1, 0}, 50, 0, 0, 40, 40};
        scene.sky.above = scene.sky.below = {0.5, 0.5, 0.5};
        Totals totals(40, 40);
        PathTracer().add_frame(totals, scene, 64, 1);
        for (const float4& total : totals) ASSERT_EQ(total.x, 32);
        EXPECT_EQ(totals.get(20, 20).w, 2 * 64); // It is there all the same.
        EXPECT_EQ(totals.get(0, 0).w, 64);
    }
}

TEST(PathTracer, TheShippedScenesLookTheSameWithoutTheTree) {
    const auto folder = std::filesystem::path(EXAMPLE_FOLDER) / "scenes";
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        auto scene = Bacon::load<PathTracer::Scene>(file.path());
        scene.camera.rows = scene.camera.cols = 32;
        Totals with_tree(32, 32), without(32, 32);
        PathTracer().add_frame(with_tree, scene, 1, 1);
        PathTracer().add_frame_without_tree(without, scene, 1, 1);
        int unlike = 0; // Rounding sends a few rays another way.
        for (int i = 0; i < 32 * 32; ++i)
            unlike += std::abs(with_tree.get(i).x - without.get(i).x) > 1e-2;
        EXPECT_LT(unlike, 10) << file.path();
    }
}

TEST(PathTracer, DevelopingAveragesWithAGammaOfTwo) {
    EXPECT_EQ(PathTracer().develop(Totals(1, 1, {{0, 1, 16, 9}}), 4).get(0), (float3{0, 0.5, 2}));
}

} // namespace
