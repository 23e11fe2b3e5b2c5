#include "probes.hh"

namespace {

TEST(Lamps, AreSampledByTheDensityThatTheyGive) {
    const Mesh ball = examples::bumpy_ball(4, 5);
    const Mesh half_lit = unit_square().with_materials(Array<int>({0, 1}));
    Scene scene;
    scene.add(ball, translation({0, 5, 0}));
    scene.add(ball, translation({4, 0, 0}) * rotation({1, 1, 0}, 1) * scaling({-1, 0.5, 2}),
              {.emission = {1, 0, 0}});
    scene.add(half_lit, translation({-1, -1, 2}) * scaling({3, 2, 1}),
              {Material(), {.emission = {0, 2, 0}}});
    scene.add(unit_square(), translation({-1, -1, -1}) * scaling(2), {.emission = {0, 0, 5}});
    scene.add(ball, scaling(0), {.emission = {9, 9, 9}});

    const auto sums = probes.integrate_lamps(scene, {0, 0, 0}, 1'000'000);
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(sums.by_sampling[i] / sums.evenly[i], 1, 0.01) << i;
    EXPECT_NEAR(sums.by_sampling.z, 5 * 4 * M_PI / 6, 0.05); // One face of a cube.
    EXPECT_NEAR(sums.total_density, 1, 0.03);
    EXPECT_LT(sums.mismatch, 1e-3);
}

TEST(Lamps, GiveNoSampleWhereThereAreNone) {
    Scene scene;
    scene.add(unit_square());
    for (const Scene& dark : {scene, Scene()}) {
        const auto sums = probes.integrate_lamps(dark, {0, 0, 1}, 1000);
        EXPECT_EQ(sums.chance_of_a_sample + sums.total_density, 0);
    }
}

} // namespace
