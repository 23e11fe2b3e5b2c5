// Rays that agree with their neighbours, and so walk together, find what each would alone.
#include "probes.hh"

namespace {

const Array<float2> no_limits(1, {{0, INFINITY}});

const Mesh& rock() {
    static const Mesh mesh = examples::roughened(examples::bumpy_ball(6, 9), 6000);
    return mesh;
}

/// Each sixteen in a row aim at the corners and the edges of one triangle, from nearly one place.
Array<Ray> rays_at_edges(const mat4& transform, float3 origin, float spread) {
    Scatter scatter;
    std::vector<Ray> rays;
    const Array<float3> vertices = rock().vertices();
    for (const int3& face : rock().faces()) {
        for (int i = 0; i < 16; ++i) {
            const float3 a = vertices.get(face[i % 3]), b = vertices.get(face[(i + 1) % 3]);
            const float3 from = origin + scatter.point(spread);
            const int sixths = i / 3;
            rays.push_back({from, placed(transform, a + (b - a) * (sixths / 6.0F)) - from});
        }
    }
    return Array(rays);
}

TEST(Packets, NoRayLeaksAtAnEdgeOrACorner) {
    const mat4 turn = rotation({1, 2, 3}, 1) * scaling({-1, 1.5, 1});
    Scene scene;
    scene.add(rock(), turn);
    for (const mat4& aim : {mat4(1), turn}) {
        for (const float spread : {0.0F, 0.01F}) {
            const Array<Ray> rays = rays_at_edges(aim, {0.1, 0.2, -0.1}, spread);
            EXPECT_EQ(probes.check_packets(rock(), scene, rays, no_limits),
                      (int2{rays.cols(), rays.cols()}));
        }
    }
}

TEST(Packets, AgreeWithSingleRaysAmongCopiesAndWithinLimits) {
    Scatter scatter;
    Scene scene;
    for (int i = 0; i < 200; ++i) {
        const mat4 transform =
            translation(scatter.point(2)) * rotation(scatter.point(), 1) * scaling(0.2F);
        for (int twin = 0; twin <= i % 2; ++twin) scene.add(rock(), transform);
    }
    // From a point, side by side along an axis, and side by side from all over.
    std::vector<Ray> rays;
    for (int row = -64; row < 64; ++row) {
        for (const int kind : {0, 1, 2}) {
            for (int col = -100; col < 101; ++col) {
                const float3 across{col / 80.0F, row / 50.0F, 0};
                rays.push_back(kind == 0   ? Ray{{0, 0, 4}, across - float3{0, 0, 4}}
                               : kind == 1 ? Ray{across, {0, -0.0, 1}}
                                           : Ray{scatter.point(), {1, 2, 3}});
            }
        }
    }
    for (std::size_t i = 0; i < rays.size(); i += 97)
        rays[i] = i % 2 == 0 ? Ray{{NAN, 0, 0}, rays[i].direction} : Ray{rays[i].origin, {0, 0, 0}};
    const Array<float2> mixed(
        {{0, INFINITY}, {0, 0.8}, {0, 0}, {0.9, 2}, {-INFINITY, 0}, {2, 1}, {NAN, 1}});
    for (const Array<float2>& limits : {no_limits, mixed}) {
        const int2 hits = probes.check_packets(rock(), scene, Array(rays), limits);
        EXPECT_GT(std::min(hits.x, hits.y), 5000);
    }
    EXPECT_EQ(probes.check_packets({}, {}, Array(rays), no_limits), int2{});
}

TEST(Packets, MayStandInGroupsAndInMeshesThatLanesChoose) {
    Array<Ray> rays(120);
    for (int i = 0; i < 120; ++i) rays.set(i, {{0.5F, 0.5F, 1.0F + i}, {0, 0, -1}});
    for (const int group : {3, 40}) {
        const Array<float> found = probes.trace_in_groups(unit_square(), {}, rays, group);
        for (int i = 0; i < 120; ++i) ASSERT_EQ(found.get(i), i % 2 == 0 ? 1 + i : -1);
    }
}

TEST(Packets, SquaresOfLanesCoverARangeOfAnyShapeOnce) {
    for (const int3 size : {int3{1, 1, 1}, {37, 3, 1}, {3, 4, 2}, {18, 7, 3}, {41, 50, 1}}) {
        Array3D<int> visits(size.z, size.y, size.x);
        const Array<int3> order = probes.visit_pixels(rock(), visits);
        ASSERT_EQ(order.size(), visits.size());
        for (int i = 0; i < order.cols(); ++i) {
            ASSERT_EQ(order.get(i), (int3{i % size.x, i / size.x % size.y, i / size.x / size.y}));
            ASSERT_EQ(visits.get(i), 2);
        }
    }
    Array3D<int> visits(1, 6, 1);
    try {
        probes.visit_pixels(rock(), visits, 1);
        FAIL();
    } catch (const Error& error) {
        EXPECT_TRUE(holds(error.what(), "$row = 6, $col = 0"));
    }
}

} // namespace
