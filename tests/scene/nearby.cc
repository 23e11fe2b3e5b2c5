// Queries of points and boxes, and meshes whose vertices have moved.
#include "probes.hh"

#include <algorithm>

namespace {

Array<float3> scattered_points(int count, float reach) {
    Scatter scatter;
    Array<float3> points(count);
    for (float3& point : points) point = scatter.point(reach);
    return points;
}

/// By cutting the range of weights finer and finer, with no formula to get wrong.
float searched_distance(float3 point, float3 a, float3 b, float3 c) {
    float2 best{};
    const auto distance = [&](float2 w) {
        return size_of(a + (b - a) * w.x + (c - a) * w.y - point);
    };
    for (float step = 0.5; step > 1e-5; step /= 2) {
        for (bool has_moved = true; std::exchange(has_moved, false);) {
            for (const float2 way : {float2{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, -1}, {-1, 1}}) {
                const float2 next = best + way * step;
                if (next.x < 0 || next.y < 0 || next.x + next.y > 1 ||
                    distance(next) >= distance(best))
                    continue;
                best = next;
                has_moved = true;
            }
        }
    }
    return distance(best);
}

TEST(Nearby, NearestAndOverlappingAgreeWithTryingEveryTriangle) {
    const Mesh rough = examples::roughened(examples::bumpy_ball(3, 4), 150);
    std::vector<int3> faces(rough.faces().begin(), rough.faces().end());
    faces.insert(faces.end(), {{0, 0, 0}, {3, 3, 9}});
    faces.insert(faces.end(), 20, faces[7]);
    const Array<float3> vertices = rough.vertices(), points = scattered_points(30, 1.3);
    constexpr float reach = 0.4;
    const auto found = probes.around({vertices, Array(faces)}, points, reach);
    int hits = 0;
    for (int i = 0; i < 30; ++i) {
        const float3 point = points.get(i);
        float least = INFINITY;
        long checksum = 0;
        for (long index = 0; index < std::ssize(faces); ++index) {
            const auto [x, y, z] = faces[index];
            const float3 a = vertices.get(x), b = vertices.get(y), c = vertices.get(z);
            bool touches = true;
            for (int axis = 0; axis < 3; ++axis)
                touches &= std::min({a[axis], b[axis], c[axis]}) <= point[axis] + reach &&
                           std::max({a[axis], b[axis], c[axis]}) >= point[axis] - reach;
            if (!touches) continue;
            checksum += (index + 1) * (index + 1);
            least = std::min(least, searched_distance(point, a, b, c));
        }
        const Hit hit = found.get(i).nearest;
        EXPECT_EQ(found.get(i).checksum, checksum);
        ASSERT_EQ(hit.index >= 0, least <= reach);
        if (hit.index < 0) continue;
        ++hits;
        EXPECT_NEAR(hit.t, least, 1e-4);
        EXPECT_NEAR(size_of(hit.point - point), least, 1e-4);
    }
    EXPECT_GT(hits, 8);
}

TEST(Nearby, OddInputsGiveAMiss) {
    const Array<float3> points({{0.5, 0.25, -2}, {NAN, 0, 0}, {INFINITY, 0, 0}});
    const Mesh square = unit_square().with_materials(Array<int>({3, 5}));
    const auto found = probes.around(square, points, INFINITY);
    EXPECT_EQ(found.get(0).nearest.t, 2);
    EXPECT_FALSE(found.get(0).nearest.front);
    EXPECT_EQ(found.get(0).checksum, 1 + 4 + 4 + 6);
    for (const int i : {1, 2})
        EXPECT_TRUE(found.get(i).nearest.index < 0 && !found.get(i).is_inside);
    EXPECT_EQ(probes.around(square, points, 2).get(0).nearest.t, 2);
    EXPECT_EQ(probes.around(square, points, -3).get(0).nearest.index, -1);
    EXPECT_EQ(probes.around(Mesh(), points, INFINITY).get(0).nearest.index, -1);
}

TEST(Nearby, ContainsIsNotFooledBySmallHolesOrByFacesThatLookInward) {
    const Mesh knot = examples::knot(200, 24);
    std::vector<int3> leaky;
    for (const int3& face : knot.faces())
        if ((&face - knot.faces().ptr()) % 97 != 0) leaky.push_back({face.z, face.y, face.x});
    const Array<float3> points = scattered_points(3000, 3);
    Array<Ray> rays(3000);
    std::ranges::transform(points, rays.begin(), [](float3 point) {
        return Ray{point, {1, 2, 3}};
    });
    Scene scene;
    scene.add(knot);
    const auto seen = probes.look(scene, rays);
    const auto whole = probes.around(knot, points, 0.05F);
    const auto holed = probes.around({knot.vertices(), Array(leaky)}, points, 0);
    int inside = 0;
    for (int i = 0; i < 3000; ++i) {
        inside += seen.get(i).crossings % 2;
        ASSERT_EQ(whole.get(i).is_inside, seen.get(i).crossings % 2 == 1) << i;
        if (whole.get(i).nearest.index >= 0) continue;
        ASSERT_EQ(holed.get(i).is_inside, whole.get(i).is_inside) << i;
    }
    EXPECT_GT(inside, 300);
}

TEST(Nearby, ABvhGivesTheShapesWhoseBoundsTouchABox) {
    Array<Sphere> balls(100);
    for (int i = 0; i < 100; ++i) balls.set(i, {{static_cast<float>(i), 0, 0}, 0.5});
    Array<int> found = probes.balls_in(balls, {{9.5, 0.5, -1}, {12.4999, 1, 1}});
    std::ranges::sort(found);
    EXPECT_EQ(found, Array<int>({9, 10, 11, 12}));
    EXPECT_EQ(
        probes.balls_in(balls, {-float3{1, 1, 1} * INFINITY, float3{1, 1, 1} * INFINITY}).size(),
        100U);
    EXPECT_EQ(probes.balls_in(balls, {{5.2, 0, 0}, {4.8, 0, 0}}).size(), 0U);
}

TEST(Refit, AnswersAsANewMeshWould) {
    std::vector<int3> pile(40, {0, 1, 2});
    for (int i = 0; i < 40; ++i) pile[i] += 3 * i;
    Array<float3> piled(120);
    for (int i = 0; i < 120; ++i) piled.set(i, unit_square().vertices().get(i % 3));
    for (const Mesh& mesh : {examples::knot(500, 40), Mesh(piled, Array(pile)), Mesh()}) {
        Scatter scatter;
        Array<float3> moved = mesh.vertices();
        for (float3& v : moved) v = float3{v.y + 0.3F * v.x * v.x, v.z, -v.x} + scatter.point(0.02);
        Scene refitted, built;
        refitted.add(mesh.with_vertices(moved));
        built.add({moved, mesh.faces()});
        Array<Ray> rays(2000);
        for (Ray& ray : rays) ray = {scatter.point(2), scatter.point()};
        const auto found = probes.look(refitted, rays), wanted = probes.look(built, rays);
        for (int i = 0; i < 2000; ++i) {
            ASSERT_EQ(found.get(i).hit.t, wanted.get(i).hit.t);
            ASSERT_EQ(found.get(i).normal, wanted.get(i).normal);
            ASSERT_EQ(found.get(i).crossings, wanted.get(i).crossings);
        }
        EXPECT_EQ(detail::Trees::view(mesh.with_vertices(moved))._low,
                  detail::Trees::view(built)._low);
    }
}

TEST(Refit, KeepsCreasesAndTextureCoordinates) {
    const Array<float3> folded({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 1}});
    const Array<float3> normals({{0, 0, 1}, {0, 1, 1}});
    Scene creased, smooth;
    creased.add(unit_square()
                    .with_normals(normals, Array<int3>({{0, 0, 0}, {1, 1, 1}}))
                    .with_vertices(folded));
    smooth.add(unit_square().with_normals(normals, Array<int3>(2)).with_vertices(folded));
    EXPECT_TRUE(
        are_near(seen_at(creased, 0.25, 0.5).normal, seen_at(creased, 0.25, 0.5).hit.normal));
    EXPECT_FALSE(
        are_near(seen_at(smooth, 0.25, 0.5).normal, seen_at(smooth, 0.25, 0.5).hit.normal, 0.1));
    EXPECT_EQ(seen_at(creased, 0.25, 0.5).uv, (float2{0.25, 0.5}));
}

} // namespace
