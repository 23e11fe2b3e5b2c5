#include "gen/SceneTracer.hh"
#include "terrace.hh"

#include <gtest/gtest.h>

namespace {

using namespace Bacon;

constexpr float3 white{1, 1, 1};

/// The mean of the three channels over each quarter of a picture.
std::array<double, 4> quarters(const Array2D<float3>& light) {
    std::array<double, 4> means{};
    for (int row = 0; row < light.rows(); ++row) {
        for (int col = 0; col < light.cols(); ++col) {
            const float3 pixel = light.get(row, col);
            means[2 * (2 * row / light.rows()) + 2 * col / light.cols()] +=
                (pixel.x + pixel.y + pixel.z) / (0.75 * static_cast<double>(light.size()));
        }
    }
    return means;
}

Camera looking(float3 from, float3 at, float fov) {
    return {from, at, {0, 1, 0}, fov, 0, 0, 16, 16};
}

// What absorbs nothing cannot be seen against an even sky.
TEST(SceneTracer, PassesTheWhiteFurnace) {
    const Material materials[] = {{white},
                                  {.color = white, .roughness = 0.3F},
                                  {.color = white, .metallic = 1, .roughness = 0},
                                  {.color = white, .metallic = 1, .roughness = 0.8F},
                                  {.color = white, .roughness = 0, .transmission = 1},
                                  {.color = white, .roughness = 0.6F, .transmission = 1},
                                  {white, {}, 0.3F, 0.4F, 0.5F, 1.8F}};
    for (const Material& material : materials) {
        Scene scene;
        scene.add(examples::knot(40, 8), scaling({-1, 1, 0.8F}), material);
        const auto light = SceneTracer().render(scene, Environment(white),
                                                looking({0, 0, 12}, {0, 0, 0}, 25), 160);
        for (const double mean : quarters(light))
            EXPECT_NEAR(mean, 1, 0.015) << &material - materials;
    }
}

// Each bounce adds the walls' own light to what they keep: 1 + 1/2 + 1/4 and so on.
TEST(SceneTracer, AGlowingRoomReachesTheSumOfItsSeries) {
    Scene scene;
    scene.add(terrace::ball(3), rotation({1, 2, 3}, 1) * scaling({1, 2, 3}),
              {.color = white / 2, .emission = white, .ior = 1});
    const auto light = SceneTracer().render(scene, {}, looking({0, 0, 0}, {0, 0, 1}, 90), 100);
    for (const double mean : quarters(light)) EXPECT_NEAR(mean, 2, 0.02);
}

TEST(SceneTracer, SamplingLightsChangesOnlyTheNoise) {
    Scene scene;
    terrace::add_floor(scene);
    const Mesh ball = terrace::ball(5);
    scene.add(ball, translation({-1, 1, 0}),
              {.color = white, .roughness = 0.3F, .transmission = 1});
    scene.add(ball, translation({1, 1, 0}), {.metallic = 1, .roughness = 0.4F});
    scene.add(ball, translation({-1, 4, 1}) * scaling({-1.5F, 0.4F, 1}), {.emission = {6, 4, 2}});
    scene.add(ball, translation({4, 1, 1}), {.emission = {1, 2, 3}});
    const Environment sky = terrace::painted(8, 16, [](float u, float v) {
        return u < 0.3F && v < 0.4F ? float3{4, 3, 2} : float3{0.1F, 0.2F, 0.3F};
    });
    const auto render = [&](int samples, int seed, bool samples_lights) {
        return SceneTracer().render(scene, sky, looking({0, 4, 5}, {0, 0.5F, 0}, 35), samples, seed,
                                    samples_lights);
    };
    const Array2D<float3> with = render(600, 1, true), without = render(3000, 2, false);
    for (int i = 0; i < 4; ++i) EXPECT_NEAR(quarters(with)[i] / quarters(without)[i], 1, 0.015);

    const auto error_of = [&](const Array2D<float3>& light) {
        double sum = 0;
        for (std::size_t i = 0; i < light.size(); ++i)
            sum += std::abs(light.get(i).x - with.get(i).x);
        return sum;
    };
    EXPECT_LT(error_of(render(16, 3, true)), 0.8 * error_of(render(16, 3, false)));
}

} // namespace
