#include "probes.hh"

namespace {

constexpr float3 white{1, 1, 1}, slanted_normal{0.6, 0, -0.8};

/// At this cosine to `slanted_normal`.
float3 eye_at(float cosine) {
    return slanted_normal * cosine + float3{0, std::sqrt(1 - cosine * cosine), 0};
}

TEST(Bsdf, OfWhiteKeepsAllTheLight) {
    for (const float roughness : {0.0F, 0.1F, 0.3F, 0.6F, 1.0F}) {
        for (const float2 kind : {float2{0, 0}, {1, 0}, {0, 1}, {0.4, 0.5}}) {
            for (const float cosine : {1.0F, 0.6F, 0.15F, -0.5F, -0.9F}) {
                const Material material{white, {}, kind.x, roughness, kind.y};
                const auto sums =
                    probes.integrate_bsdf(material, slanted_normal, eye_at(cosine), 60'000);
                ASSERT_TRUE(are_near(sums.by_sampling, white, 0.02))
                    << roughness << ", " << kind << ", " << cosine;
            }
        }
    }
}

TEST(Bsdf, SamplesByTheDensityThatItGives) {
    for (const float roughness : {0.3F, 0.9F}) {
        for (const float2 kind : {float2{0, 0}, {1, 0}, {0, 1}, {0.4, 0.5}}) {
            for (const float cosine : {0.9F, 0.3F, -0.6F}) {
                const Material material{{0.9, 0.5, 0.1}, {}, kind.x, roughness, kind.y, 1.7};
                const auto sums =
                    probes.integrate_bsdf(material, slanted_normal, eye_at(cosine), 300'000);
                SCOPED_TRACE(testing::Message() << roughness << ", " << kind << ", " << cosine);
                EXPECT_TRUE(are_near(sums.by_sampling, sums.evenly, 0.01));
                EXPECT_NEAR(sums.chance_of_a_sample, sums.total_density, 0.01);
                EXPECT_LT(sums.mismatch, 1e-3);
            }
        }
    }
}

TEST(Bsdf, HasTheValuesThatPhysicsGives) {
    const float3 color{0.9, 0.5, 0.1}, eye{0.6, 0, 0.8}, light{0, 0.8, 0.6};
    EXPECT_TRUE(
        are_near(probes.scattered({.color = color, .ior = 1}, eye, light), color * (0.6 / M_PI)));
    EXPECT_EQ(probes.scattered({color}, eye, -light), float3{});

    const Material blend{color, {}, 0.5, 0.5};
    EXPECT_TRUE(are_near(probes.scattered(blend, eye, light) / light.z,
                         probes.scattered(blend, light, eye) / eye.z));

    // Head on, a mirror reflects its colour, and glass 4%. Deep enough inside, glass reflects all.
    const auto kept = [](const Material& material, float cosine) {
        return probes.integrate_bsdf(material, slanted_normal, eye_at(cosine), 100'000).by_sampling;
    };
    EXPECT_TRUE(are_near(kept({color, {}, 1, 0}, 1), color, 0.005));
    EXPECT_TRUE(are_near(kept({{}, {}, 0, 0, 1}, 1), white * 0.04F, 0.005));
    EXPECT_TRUE(are_near(kept({{}, {}, 0, 0, 1}, -0.7), white, 0.005));

    const Material glass{white, {}, 0, 0.1, 1};
    EXPECT_GT(probes.scattered(glass, eye, {-0.4, 0, -std::sqrt(0.84F)}).x,
              100 * probes.scattered(glass, eye, -eye).x);
}

TEST(Random, DrawsByCosineAndEvenlyInATriangle) {
    const float8 wanted{0, 0, 2 / 3.0, 0.5, 1 / 3.0, 1 / 3.0, 1 / 12.0, 0};
    for (const float3 normal : {slanted_normal, float3{0, 0, -1}, float3{0, 1, 0}}) {
        const float8 means = probes.means_of_samples(normal, 400'000);
        for (int i = 0; i < 8; ++i) EXPECT_NEAR(means[i], wanted[i], 0.003) << i;
    }
}

} // namespace
