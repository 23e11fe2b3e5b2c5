// What this folder's tests share.
#pragma once

#include "examples/common/Meshes.hh"
#include "gen/Probes.hh"
#include "tests/io/files.hh"

#include <random>

using namespace Bacon;

inline const Probes probes;

inline float size_of(float3 v) { return std::hypot(v.x, v.y, v.z); }

inline testing::AssertionResult are_near(float3 found, float3 wanted, float tolerance = 1e-5F) {
    if (size_of(found - wanted) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << found << " is not " << wanted;
}

inline testing::AssertionResult holds(const std::string& text, const std::string& part) {
    if (text.find(part) != text.npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

/// From (0, 0, 0) to (1, 1, 0), facing +z. Its texture coordinates are x and y.
inline Mesh unit_square() {
    return Mesh(Array<float3>({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}),
                Array<int3>({{0, 1, 2}, {0, 2, 3}}))
        .with_uvs(Array<float2>({{0, 0}, {1, 0}, {1, 1}, {0, 1}}));
}

/// Looking down the z axis.
inline Probes::Seen seen_at(const Scene& scene, float x, float y) {
    return probes.look(scene, Array<Ray>(1, {{{x, y, 100}, {0, 0, -1}}})).get(0);
}

inline float3 placed(const mat4& transform, float3 point) {
    const float4 moved = transform * float4{point.x, point.y, point.z, 1};
    return {moved.x, moved.y, moved.z};
}

class Scatter {
  public:
    float number(float reach = 1) { return std::uniform_real_distribution(-reach, reach)(random); }
    float3 point(float reach = 1) { return {number(reach), number(reach), number(reach)}; }

  private:
    std::mt19937 random{1};
};

/// Red and green on top, and blue and half grey below.
inline void save_four_pixels(const std::string& name) {
    save(Array2D<uchar3>(2, 2, {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {128, 128, 128}}), name);
}

constexpr float half_grey_as_light = 0.2158605F;
