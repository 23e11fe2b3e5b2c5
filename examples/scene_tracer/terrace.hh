// The scene that is rendered when no file is given: a terrace at dusk, made by formulas.
#pragma once

#include "../common/Meshes.hh"

#include <Bacon/Scene.hh>

#include <algorithm>
#include <random>

namespace terrace {

using namespace Bacon;

constexpr float pi = std::numbers::pi_v<float>;

inline float3 blend(float3 a, float3 b, float share) {
    return a + (b - a) * std::clamp(share, 0.0F, 1.0F);
}

/// Smooth and endless, from about -1 to 1.
inline float swirl(float x, float y) {
    float sum = 0;
    for (int octave = 0; octave < 6; ++octave) {
        sum += std::sin(x + 1.3F * std::sin(y)) * std::pow(0.55F, static_cast<float>(octave)) / 2;
        x = 1.6F * x + 1.1F * std::exchange(y, 1.6F * y - 1.1F * x + 2);
    }
    return sum;
}

/// `color(u, v)` gives each pixel.
template <class Color>
Array2D<float3> painted(int rows, int cols, Color color) {
    Array2D<float3> pixels(rows, cols);
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col)
            pixels.set(row, col, color((col + 0.5F) / cols, (row + 0.5F) / rows));
    return pixels;
}

/// The sun is low on the left, and a hundred times brighter than the rest.
inline Environment sky(int rows = 256) {
    return painted(rows, 2 * rows, [](float u, float v) {
        const float height = std::max(std::cos(pi * v), 0.0F);
        const float from_sun =
            std::hypot(2 * pi * (u - 0.29F) * std::sin(pi * v), pi * (v - 0.41F));
        float3 light =
            blend({0.95F, 0.56F, 0.36F}, {0.10F, 0.20F, 0.46F}, 1.9F * std::sqrt(height));
        const float cloud = swirl(9 * std::sin(2 * pi * u), 3 * std::cos(2 * pi * u) + 55 * v);
        light = blend(light, {0.85F, 0.55F, 0.5F}, 0.9F * cloud * std::exp(-2 * height));
        light += float3{1.6F, 0.8F, 0.3F} * std::exp(-4 * from_sun);
        return from_sun < 0.11F ? float3{120, 80, 44} : light;
    });
}

/// Turns an outline of (radius, height), from the bottom up, around the y axis.
template <class Outline>
Mesh turned(int rings, int segments, Outline outline) {
    std::vector<float3> vertices;
    std::vector<float2> uvs;
    std::vector<int3> faces, uv_corners;
    for (int ring = 0; ring <= rings; ++ring) {
        const float along = static_cast<float>(ring) / rings;
        const float2 place = outline(along);
        for (int segment = 0; segment <= segments; ++segment) {
            const float around = static_cast<float>(segment) / segments, angle = 2 * pi * around;
            vertices.push_back({place.x * std::sin(angle), place.y, place.x * std::cos(angle)});
            uvs.push_back({around, 1 - along});
            if (ring == rings || segment == segments) continue;
            const int here = ring * (segments + 1) + segment, above = here + segments + 1;
            uv_corners.insert(uv_corners.end(),
                              {{here, here + 1, above + 1}, {here, above + 1, above}});
        }
    }
    // The texture has a seam, but the surface has none.
    for (int3 face : uv_corners) {
        for (int which = 0; which < 3; ++which)
            if (face[which] % (segments + 1) == segments) face[which] -= segments;
        faces.push_back(face);
    }
    return Mesh(Array(vertices), Array(faces)).with_uvs(Array(uvs), Array(uv_corners));
}

inline Mesh ball(int rings) {
    return turned(rings, 2 * rings, [](float along) {
        return float2{along < 1 ? std::sin(pi * along) : 0, -std::cos(pi * along)};
    });
}

inline void add_floor(Scene& scene) {
    const Mesh square(Array<float3>({{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}}),
                      Array<int3>({{0, 1, 2}, {0, 2, 3}}));
    const Texture tiles = painted(512, 512, [](float u, float v) {
        const float x = std::fmod(4 * u, 1.0F), y = std::fmod(4 * v, 1.0F);
        if (std::min({x, y, 1 - x, 1 - y}) < 0.012F) return float3{0.06F, 0.055F, 0.05F};
        const int col = static_cast<int>(4 * u), row = static_cast<int>(4 * v);
        const float vein = std::abs(swirl(3 * x + 7.0F * row, 3 * y + 11.0F * col));
        return (row + col) % 2 == 0 ? blend({0.4F, 0.37F, 0.33F}, {0.72F, 0.68F, 0.6F}, 5 * vein)
                                    : blend({0.3F, 0.32F, 0.3F}, {0.07F, 0.11F, 0.11F}, 9 * vein);
    });
    const Array<float2> corners({{0, 0}, {0, 3}, {3, 3}, {3, 0}});
    scene.add(square.with_uvs(corners), rotation({0, 1, 0}, 0.5F) * scaling(6.5F),
              {.color = {1, 1, 1}, .roughness = 0.22F}, tiles);
    scene.add(square, translation({0, -0.12F, 0}) * scaling(400),
              {.color = {0.01F, 0.035F, 0.05F}, .roughness = 0.12F, .ior = 1.33F});
}

/// Thousands of copies of one stone, around the floor.
inline void add_shore(Scene& scene) {
    const Mesh stone = examples::roughened(examples::bumpy_ball(4, 6), 400, 0.07F);
    std::minstd_rand random;
    const auto between = [&](float low, float high) {
        return low + (high - low) * static_cast<float>(random()) / 0x1p31F;
    };
    for (int i = 0; i < 3000; ++i) {
        const float out = between(0, 1) * between(0, 1);
        const float3 place{between(-8, 8), -0.05F - 0.1F * out, 6.55F + 2.2F * out};
        const float3 axis{between(-1, 1), between(-1, 1), between(-1, 1)};
        const float3 size = float3{1.3F, 0.7F, 1} * between(0.08F, 0.24F);
        const float3 color = blend({0.1F, 0.1F, 0.11F}, {0.5F, 0.42F, 0.33F}, i % 7 / 6.0F);
        scene.add(stone,
                  rotation({0, 1, 0}, 0.5F + i % 4 * pi / 2) * translation(place) *
                      rotation(axis, 0.7F) * scaling(size),
                  {.color = color, .roughness = 0.6F});
    }
}

inline void add_ornaments(Scene& scene) {
    const Mesh knot = examples::knot(400, 32), sphere = ball(48);
    scene.add(knot, translation({0, 1.02F, -0.4F}) * rotation({0, 1, 0}, -0.2F) * scaling(0.36F),
              {.color = {1, 0.74F, 0.32F}, .metallic = 1, .roughness = 0.25F});
    scene.add(knot,
              translation({1.45F, 0.33F, 1.7F}) * rotation({1, 0, 0}, -pi / 2) *
                  scaling({-0.18F, 0.18F, 0.18F}),
              {.color = {0.55F, 0.03F, 0.03F}, .roughness = 0.1F});
    scene.add(sphere, translation({-1.5F, 0.621F, 1.3F}) * scaling(0.62F),
              {.color = {0.94F, 0.99F, 1}, .roughness = 0, .transmission = 1});
    scene.add(sphere, translation({-0.1F, 0.28F, 2.3F}) * scaling(0.28F),
              {.color = {0.92F, 0.93F, 0.95F}, .metallic = 1, .roughness = 0});

    const Mesh vase = turned(96, 96, [](float along) {
        return float2{0.36F + 0.24F * std::sin(6.4F * along - 0.6F) - 0.02F * along, 1.9F * along};
    });
    const Texture glaze = painted(256, 256, [](float u, float v) {
        const float wave = std::sin(38 * v + 1.6F * std::sin(16 * pi * u));
        return blend({0.85F, 0.85F, 0.8F}, {0.02F, 0.08F, 0.42F}, 6 * wave - 1);
    });
    scene.add(vase, translation({2.5F, 0, -0.7F}), {.color = {1, 1, 1}, .roughness = 0.08F}, glaze);

    for (const float4 lamp : {float4{-3.5F, 0, -0.9F, 0.3F}, float4{2.9F, 0, 1.1F, 0.2F},
                              float4{2.1F, 0, -4.2F, 0.26F}})
        scene.add(ball(16), translation({lamp.x, lamp.w, lamp.z}) * scaling(lamp.w),
                  {.emission = {6, 2.6F, 0.7F}});
}

inline Scene scene() {
    Scene scene;
    add_floor(scene);
    add_shore(scene);
    add_ornaments(scene);
    return scene;
}

inline Camera camera() {
    return {{0.3F, 2, 7.6F}, {0.1F, 0.85F, 0}, {0, 1, 0}, 30, 0.04F, 0, 9, 16};
}

} // namespace terrace
