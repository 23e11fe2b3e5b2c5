// The library's materials, textures and lights, as one would write them in C++. They read the same
// tables that kernels do.
#pragma once

#include "runtime/mesh/geometry.hh"

#include <Bacon/Scene.hh>

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

namespace bench::tracer {

using namespace Bacon;
using detail::Sheet;

constexpr float pi = std::numbers::pi_v<float>;
constexpr float3 white{1, 1, 1};

inline float3 unit(float3 v) { return v * (1 / length(v)); }
inline float3 xyz(float4 v) { return {v.x, v.y, v.z}; }
inline float sum_of(float3 v) { return v.x + v.y + v.z; }

template <class T>
T mix(T a, T b, float share) {
    return a + (b - a) * share;
}

/// PCG, which is quicker in scalar code than the library's Philox.
class Random {
  public:
    explicit Random(std::uint64_t seed) : state(seed * 0x9E3779B97F4A7C15U) { bits(); }

    std::uint32_t bits() {
        const std::uint64_t old = std::exchange(state, state * 6364136223846793005U + 1);
        return std::rotr(static_cast<std::uint32_t>((old >> 18 ^ old) >> 27),
                         static_cast<int>(old >> 59));
    }
    float uniform() { return static_cast<float>(bits() >> 8) * 0x1p-24F; }
    float2 on_circle() {
        const float angle = 2 * pi * uniform();
        return {std::cos(angle), std::sin(angle)};
    }
    int choose(const detail::Choice* table, int count) {
        const std::uint64_t product = std::uint64_t{bits()} * count;
        const detail::Choice& cell = table[product >> 32];
        return static_cast<float>(product & UINT32_MAX) * 0x1p-32F < cell.share ? cell.first
                                                                                : cell.second;
    }

  private:
    std::uint64_t state;
};

struct Sample {
    float3 direction = {};
    float distance = 0;
    float3 value = {};
    float density = 0;
};

/// Repeats along u. Along v it does so too, unless it `clamps`.
inline float4 bilinear(const float4* pixels, int rows, int cols, float2 uv, bool clamps) {
    const float x = (uv.x - std::floor(uv.x)) * cols - 0.5F;
    const float y = (clamps ? uv.y : uv.y - std::floor(uv.y)) * rows - 0.5F;
    const int left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
    const float4* upper = pixels + cols * (top >= 0 ? top : clamps ? 0 : rows - 1);
    const float4* lower = pixels + cols * (top + 1 < rows ? top + 1 : clamps ? rows - 1 : 0);
    const int a = left >= 0 ? left : cols - 1, b = left + 1 < cols ? left + 1 : 0;
    return mix(mix(upper[a], upper[b], x - left), mix(lower[a], lower[b], x - left), y - top);
}

class Sky {
  public:
    explicit Sky(const detail::EnvironmentView& view)
        : rows(view._rows), cols(view._cols), pixels(view._pixels.ptr()),
          choices(view._choices.ptr()), choice_count(view._choices.cols()) {}

    [[nodiscard]] Sample toward(float3 way) const {
        const float ring = std::sqrt(way.x * way.x + way.z * way.z);
        const float2 uv{0.5F + std::atan2(way.x, -way.z) / (2 * pi), std::atan2(ring, way.y) / pi};
        const int pixel = std::min(static_cast<int>(uv.y * rows), rows - 1) * cols +
                          std::min(static_cast<int>(uv.x * cols), cols - 1);
        return at(way, uv, pixel, ring);
    }

    [[nodiscard]] Sample sample(Random& random) const {
        if (choice_count == 0) return {};
        const int pixel = random.choose(choices, choice_count), row = pixel / cols;
        const float2 uv{(pixel % cols + random.uniform()) / cols, (row + random.uniform()) / rows};
        const float longitude = 2 * pi * (uv.x - 0.5F), ring = std::sin(pi * uv.y);
        return at({ring * std::sin(longitude), std::cos(pi * uv.y), -ring * std::cos(longitude)},
                  uv, pixel, ring);
    }

  private:
    [[nodiscard]] Sample at(float3 way, float2 uv, int pixel, float ring) const {
        return {way, 0, xyz(bilinear(pixels, rows, cols, uv, true)),
                pixels[pixel].w / std::max(ring, 1e-7F)};
    }

    int rows, cols;
    const float4* pixels;
    const detail::Choice* choices;
    int choice_count;
};

class Bsdf {
  public:
    Bsdf(const Material& material, float3 normal, float3 toward_eye)
        : color(material.color), metal(material.metallic),
          glass((1 - metal) * material.transmission), paint(1 - metal - glass),
          width(std::max(material.roughness * material.roughness, 1e-4F)) {
        const bool is_inside = dot(normal, toward_eye) < 0;
        z = is_inside ? -normal : normal;
        const float side = std::copysign(1.0F, z.z), scale = -1 / (side + z.z);
        x = {1 + side * z.x * z.x * scale, side * z.x * z.y * scale, -side * z.x};
        y = {z.x * z.y * scale, side + z.y * z.y * scale, -z.y};
        eye = {dot(toward_eye, x), dot(toward_eye, y), std::max(dot(toward_eye, z), 1e-6F)};
        eye_lift = lift(eye.z);
        const float contrast = (material.ior - 1) / (material.ior + 1);
        head_on = contrast * contrast;
        grazing = std::min(50 * head_on, 1.0F);
        eta = is_inside ? 1 / material.ior : material.ior;
        weigh_lobes(material.roughness);
    }

    [[nodiscard]] Sample toward(float3 direction) const {
        Sample sum{direction};
        const float3 way{dot(direction, x), dot(direction, y), dot(direction, z)};
        if (way.z > 0 && glass < 1) {
            const float3 facet = unit(eye + way);
            const float sheen = fifth_power(std::max(1 - dot(eye, facet), 0.0F)),
                        spread = distribution(facet);
            const float3 reflected =
                metal * mix(color, white, sheen) + paint * mix(head_on, grazing, sheen);
            const float2 lit = albedo(way.z);
            sum.value =
                way.z * (reflected * (0.5F * spread / (way.z * eye_lift + eye.z * lift(way.z))) +
                         matte_paint * under_gloss(lit) + matte_metal * lit.x);
            sum.density =
                gloss_chance * spread / (2 * (eye.z + eye_lift)) + matte_chance * way.z / pi;
        }
        if (glass > 0) {
            const float chance = glass * (glass_density(way, way.z > 0) +
                                          glass_density({way.x, way.y, -way.z}, way.z > 0));
            sum.value += chance * (way.z > 0 ? white : color);
            sum.density += chance;
        }
        return sum;
    }

    [[nodiscard]] Sample sample(Random& random) const {
        const float lobe = random.uniform(), height = random.uniform();
        const float2 turn = random.on_circle();
        float3 way{std::sqrt(height) * turn.x, std::sqrt(height) * turn.y, std::sqrt(1 - height)};
        if (lobe < glass + gloss_chance) {
            const float3 stretched = unit({width * eye.x, width * eye.y, eye.z});
            const float depth = height * (1 + stretched.z),
                        ring = std::sqrt(depth * std::max(2 - depth, 0.0F));
            const float3 facet =
                unit({width * (ring * turn.x + stretched.x), width * (ring * turn.y + stretched.y),
                      1 + stretched.z - depth});
            const float cosine = dot(eye, facet);
            way = 2 * cosine * facet - eye;
            if (lobe >= glass && way.z <= 0) return {};
            way.z = std::abs(way.z);
            if (lobe < glass && random.uniform() >= fresnel(cosine)) {
                way = (facet * (cosine - std::sqrt(eta * eta - 1 + cosine * cosine)) - eye) / eta;
                way.z = -std::abs(way.z);
            }
        }
        return toward(way.x * x + way.y * y + way.z * z);
    }

  private:
    static float fifth_power(float v) { return v * v * (v * v) * v; }
    static float cubic(float4 k, float v) { return ((k.w * v + k.z) * v + k.y) * v + k.x; }
    static float4 cubics(const std::array<float4, 4>& k, float v) {
        return ((k[3] * v + k[2]) * v + k[1]) * v + k[0];
    }

    void weigh_lobes(float roughness) {
        losses = cubics({{{-0.10866, 2.43843, -4.66526, 2.30728},
                          {-0.85761, 2.02977, -1.82486, 0.97594},
                          {10.84356, -27.74951, 27.00807, -10.59620},
                          {-3.28112, 4.89968, -0.40401, -1.00040}}},
                        width);
        sheens = cubics({{{0.99410, 0.13026, -0.87084, 1.05063},
                          {0.13360, -4.70811, 4.53291, -4.13108},
                          {1.36769, -16.49119, 34.67154, -14.89084},
                          {6.77238, -9.44724, -4.84521, 5.77240}}},
                        roughness);
        const float loss =
            cubic({0.14651, -2.74725, 20.09481, -45.30583}, roughness) +
            cubic({46.37585, -14.78370, -9.04501, 5.85649}, roughness) * width * width;
        const float2 seen = albedo(eye.z);
        const float2 mean{std::max(width * loss, 1e-3F),
                          cubic({0.05005, -0.02337, -0.12846, 0.10717}, roughness)};
        const float3 tint = mix(color, white, 1 / 21.0F);
        matte_paint = paint * under_gloss(seen) * color;
        if (metal > 0)
            matte_metal = metal * seen.x * (1 - mean.x) * tint * tint / (1 - tint * mean.x);
        const float matte = sum_of(matte_paint + matte_metal);
        const float gloss = 3 * paint * (1 - under_gloss(seen)) +
                            metal * (1 - seen.x) * sum_of(mix(color, white, seen.y));
        gloss_chance = (1 - glass) * gloss / std::max(gloss + matte, 1e-20F);
        matte_chance = std::max(1 - glass - gloss_chance, 0.0F);
        matte_paint *= 1 / (pi * std::max(under_gloss(mean), 1e-3F));
        matte_metal *= 1 / (pi * mean.x);
    }

    /// The loss, and the sheen.
    [[nodiscard]] float2 albedo(float cosine) const {
        const float slant = width / (width + cosine);
        return {std::max(slant * cubic(losses, slant), 0.0F),
                std::clamp(fifth_power(1 - cosine) * cubic(sheens, slant), 0.0F, 1.0F)};
    }
    [[nodiscard]] float under_gloss(float2 kept) const {
        return std::max(1 - head_on * (1 - kept.x - kept.y) - grazing * kept.y, 0.0F);
    }
    [[nodiscard]] float lift(float cosine) const {
        return std::sqrt(mix(cosine * cosine, 1.0F, width * width));
    }
    [[nodiscard]] float distribution(float3 facet) const {
        const float spread =
            (facet.x * facet.x + facet.y * facet.y) / width + width * facet.z * facet.z;
        return 1 / (pi * spread * spread);
    }
    [[nodiscard]] float fresnel(float cosine) const {
        const float square = eta * eta - 1 + cosine * cosine;
        if (square <= 0) return 1;
        const float beyond = std::sqrt(square), across = (cosine - beyond) / (cosine + beyond);
        const float along = (eta * eta * cosine - beyond) / (eta * eta * cosine + beyond);
        return (across * across + along * along) / 2;
    }
    [[nodiscard]] float glass_density(float3 way, bool reflects) const {
        const float bend = reflects ? 1 : eta;
        const float3 sum = eye + bend * way, facet = unit(sum.z < 0 ? -sum : sum);
        const float seen = dot(eye, facet), lit = dot(way, facet);
        if (!(seen > 0 && (reflects || lit < 0))) return 0;
        return (reflects ? fresnel(seen) : 1 - fresnel(seen)) * 2 * distribution(facet) * seen *
               bend * bend * std::abs(lit) / ((eye.z + eye_lift) * dot(sum, sum));
    }

    float3 x{}, y{}, z{}, eye{}, color, matte_paint{}, matte_metal{};
    float4 losses{}, sheens{};
    float metal, glass, paint, width;
    float eye_lift = 0, head_on = 0, grazing = 0, eta = 0, gloss_chance = 0, matte_chance = 0;
};

} // namespace bench::tracer
