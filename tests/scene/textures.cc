#include "probes.hh"

namespace {

using Textures = Files;

float3 color_at(const Texture& texture, float u, float v) {
    const float4 light = probes.texels(texture, Array<float2>(1, {{u, v}})).get(0);
    return {light.x, light.y, light.z};
}

TEST_F(Textures, BlendInLinearLightAndRepeat) {
    save_four_pixels("8.png");
    save(load<Array2D<ushort3>>("8.png"), "16.png");
    for (const char* name : {"8.png", "16.png"}) {
        const Texture texture = Texture::load(name);
        constexpr float grey = half_grey_as_light;
        EXPECT_TRUE(are_near(color_at(texture, 0.25, 0.25), {1, 0, 0}));
        EXPECT_TRUE(are_near(color_at(texture, -0.25, 3.75), {grey, grey, grey}));
        EXPECT_TRUE(are_near(color_at(texture, 0.375, 0.25), {0.75, 0.25, 0}));
        EXPECT_TRUE(are_near(color_at(texture, 0.25, 0), {0.5, 0, 0.5}));
        EXPECT_TRUE(are_near(color_at(texture, NAN, INFINITY), color_at(texture, 0, 0)));
        EXPECT_NEAR(probes.texels(texture, Array<float2>(1, {{0.75, 0.75}}), true).get(0).x,
                    128 / 255.0, 1e-5);
    }
}

TEST_F(Textures, KeepFloatsAndAlphaAsTheyAre) {
    save(Array2D<float3>(1, 1, {{0.5, 20, 0}}), "bright.exr");
    EXPECT_EQ(color_at(load<Texture>("bright.exr"), 0, 0), (float3{0.5, 20, 0}));
    save(Array2D<uchar4>(1, 1, {{0, 0, 0, 51}}), "clear.png");
    EXPECT_FLOAT_EQ(probes.texels(Texture::load("clear.png"), Array<float2>(1), true).get(0).w,
                    0.2);
    EXPECT_EQ(color_at(Texture(), 0.3, 0.3), (float3{1, 1, 1}));
    EXPECT_TRUE(holds(error_of([] { Texture{Array2D<float3>()}; }), "has no pixels"));
    EXPECT_TRUE(holds(error_of([] { (void)Texture::load("no.png"); }), "no.png: cannot open"));
}

TEST_F(Textures, AnEnvironmentHasYUpAndMinusZInTheMiddle) {
    Array2D<float3> pixels(4, 8);
    for (int i = 0; i < 32; ++i)
        pixels.set(i, {static_cast<float>(i % 8), static_cast<float>(i >> 3), 0});
    EXPECT_TRUE(are_near(probes.radiance(pixels, {0, 0, -1}), {3.5, 1.5, 0}));
    EXPECT_TRUE(are_near(probes.radiance(pixels, {5, 5, 0}), {5.5, 0.5, 0}));
    EXPECT_EQ(probes.radiance(pixels, {0, -1, 0}).y, 3);
    pixels.set(1, 2, {0, INFINITY, 0});
    EXPECT_EQ(error_of([&] { Environment{pixels}; }),
              "Environment: the pixel in row 1 and column 2 is not finite");
}

TEST_F(Textures, AnEnvironmentIsSampledByItsBrightness) {
    Array2D<float3> pixels(16, 32);
    pixels.set(0, 5, {0, 300, 0});
    pixels.set(6, 31, {100, 0, 0});
    for (int col = 0; col < 32; ++col) pixels.set(12, col, {0, 0, 1});
    const auto sums = probes.integrate_sky(pixels, 1'000'000);
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(sums.by_sampling[i] / sums.evenly[i], 1, 0.01) << i;
    EXPECT_NEAR(sums.total_density, 1, 0.01);
    EXPECT_LT(sums.mismatch, 1e-3);

    EXPECT_NEAR(probes.integrate_sky(Environment(float3{1, 1, 1}), 100'000).by_sampling.x, 4 * M_PI,
                0.01);
    EXPECT_EQ(probes.integrate_sky({}, 100).chance_of_a_sample, 0);
}

} // namespace
