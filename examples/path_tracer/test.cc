#include "gen/PathTracer.hh"

#include <gtest/gtest.h>

namespace {

using Surface = PathTracer::Surface;

struct Pixel {
    Bacon::float3 light;
    double rays;
};

/// The mean of many samples straight down from 3 above the origin, through a narrow lens.
Pixel looking_down_at(const std::vector<PathTracer::Sphere>& spheres) {
    constexpr int samples = 20'000;
    Bacon::Array2D<Bacon::float3> light(1, 1);
    Bacon::Array2D<int> rays(1, 1);
    PathTracer().add_samples(light, rays, Bacon::Array(spheres), {{0, 3, 1e-3}, {0, 0, 0}, 0.01},
                             samples, 1);
    return {light.get(0) / samples, double(rays.get(0)) / samples};
}

TEST(PathTracer, TheSkyIsWhiteBelow) {
    const Pixel pixel = looking_down_at({});
    EXPECT_NEAR(pixel.light.x, 1, 1e-3);
    EXPECT_EQ(pixel.rays, 1);
}

TEST(PathTracer, AMirrorTintsTheZenith) {
    const Pixel pixel = looking_down_at({{{0, 0, 0}, {1, 0.5, 0.25}, 1, Surface::metal, 0}});
    EXPECT_NEAR(pixel.light.x, 0.5, 1e-3);
    EXPECT_NEAR(pixel.light.y, 0.35, 1e-3);
    EXPECT_NEAR(pixel.light.z, 0.25, 1e-3);
    EXPECT_EQ(pixel.rays, 2);
}

// Weighted by the cosine, the mean height of a direction is 2/3, where the sky's red is 7/12.
TEST(PathTracer, ADiffuseSurfaceAveragesTheSky) {
    const Pixel pixel = looking_down_at({{{0, 0, 0}, {0.6, 1, 1}, 1, Surface::diffuse, 0}});
    EXPECT_NEAR(pixel.light.x, 0.6 * 7 / 12, 2e-3);
}

// Each surface reflects 4%, so 2 * 0.04 / 1.04 of the light comes from the zenith.
TEST(PathTracer, GlassPassesMostLightHeadOn) {
    const Pixel pixel = looking_down_at({{{0, 0, 0}, {1, 1, 1}, 1, Surface::glass, 0}});
    EXPECT_NEAR(pixel.light.x, 1 - 0.5 * 0.08 / 1.04, 4e-3);
}

TEST(PathTracer, DevelopingAveragesAndClamps) {
    const Bacon::Array2D<Bacon::float3> light(1, 1, {{0, 0.16, 9}});
    EXPECT_TRUE(PathTracer().develop(light, 4).get(0) == (Bacon::uchar3{0, 51, 255}));
}

} // namespace
