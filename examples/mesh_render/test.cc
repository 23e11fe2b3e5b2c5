#include "common/Meshes.hh"
#include "gen/MeshRender.hh"

#include <gtest/gtest.h>

namespace {

using Bacon::float3;

constexpr double sun_height = 0.7755; // The cosine of its angle from the zenith.

Bacon::Array2D<float3> render(const Bacon::Mesh& mesh, int samples) {
    Bacon::Array2D<float3> picture(15, 21);
    MeshRender().render_rows(picture, mesh, 0, picture.rows(), samples);
    return picture;
}

double red_light(const float3& pixel) { return pixel.x * pixel.x; }

TEST(MeshRender, WhatLiesInTheOpenGetsAllOfSunAndSky) {
    const Bacon::Mesh tile(Bacon::Array<float3>({{-1, 0, 1}, {1, 0, 1}, {0, 0, -1}}),
                           Bacon::Array<Bacon::int3>(1, {{0, 1, 2}}));
    const auto picture = render(tile, 400);
    const double light = 0.38 + 0.72 * sun_height;
    EXPECT_NEAR(red_light(picture.get(7, 10)), 0.85 * light, 0.01);
    EXPECT_NEAR(red_light(picture.get(0, 0)), 0.88 * light, 0.01);
}

TEST(MeshRender, AMeshCastsAShadowAndHidesSky) {
    double darkest_floor = 1;
    for (const float3& pixel : render(examples::bumpy_ball(20, 40), 100))
        if (pixel.z > pixel.x) darkest_floor = std::min(darkest_floor, red_light(pixel));
    EXPECT_LT(darkest_floor, 0.8 * 0.88 * 0.38);
}

TEST(MeshRender, FramingUndoesSizeAndPlace) {
    const Bacon::Mesh knot = examples::knot(60, 12);
    Bacon::Array<float3> vertices = knot.vertices().clone();
    for (float3& vertex : vertices) vertex = vertex * 1000 + 20'000;
    const auto near = render(knot, 64), far = render({vertices, knot.faces()}, 64);
    for (std::size_t i = 0; i < near.size(); ++i) EXPECT_NEAR(near.get(i).y, far.get(i).y, 0.1);
}

} // namespace
