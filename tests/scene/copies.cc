#include "probes.hh"

namespace {

using Copies = Files;

Mesh baked(const Mesh& mesh, const mat4& transform) {
    Array<float3> vertices = mesh.vertices();
    for (float3& vertex : vertices) vertex = placed(transform, vertex);
    return {vertices, mesh.faces()};
}

TEST_F(Copies, AreHitWhereTheirMovedVerticesWouldBe) {
    const Mesh meshes[] = {examples::knot(30, 6), examples::bumpy_ball(5, 8), Mesh()};
    Scatter scatter;
    Scene scene, reference;
    for (int i = 0; i < 40; ++i) {
        mat4 transform = translation(scatter.point(9)) *
                         rotation(scatter.point(), scatter.number(3)) *
                         scaling({i % 2 == 0 ? 1.0F : -1.0F, 0.5F, 2});
        transform[1].x += 0.3F;
        EXPECT_EQ(scene.add(meshes[i % 3], transform, {.roughness = i / 40.0F}), i);
        reference.add(baked(meshes[i % 3], transform));
    }
    Array<Ray> rays(3000);
    for (Ray& ray : rays) ray = {scatter.point(12), scatter.point(5)};
    const auto found = probes.look(scene, rays), wanted = probes.look(reference, rays);
    int hits = 0;
    for (int i = 0; i < 3000; ++i) {
        const Hit hit = found.get(i).hit, other = wanted.get(i).hit;
        ASSERT_EQ(hit.instance, other.instance);
        ASSERT_EQ(hit.index, other.index);
        ASSERT_EQ(found.get(i).crossings, wanted.get(i).crossings);
        if (hit.index < 0) continue;
        ++hits;
        ASSERT_NEAR(hit.t, other.t, 1e-3);
        ASSERT_TRUE(are_near(hit.point, other.point, 2e-3));
        // A mirror turns moved vertices inside out, but not a copy.
        const bool is_mirrored = hit.instance % 2 == 1;
        ASSERT_TRUE(are_near(hit.normal, is_mirrored ? -other.normal : other.normal, 1e-3));
        ASSERT_EQ(hit.front, other.front != is_mirrored);
        ASSERT_EQ(found.get(i).material.roughness, hit.instance / 40.0F);
    }
    EXPECT_GT(hits, 500);
    EXPECT_TRUE(are_near(detail::Trees::view(scene)._low, detail::Trees::view(reference)._low));
    EXPECT_TRUE(are_near(detail::Trees::view(scene)._high, detail::Trees::view(reference)._high));
}

TEST_F(Copies, MoveAloneAndLeaveEarlierScenesAsTheyWere) {
    Scene scene;
    EXPECT_EQ(seen_at(scene, 0.5, 0.5).hit.instance, -1);
    scene.add(unit_square());
    const int second = scene.add(unit_square());
    EXPECT_EQ(seen_at(scene, 0.5, 0.25).hit.instance, 0);
    const Scene before = scene;
    scene.move(second, translation({0, 0, 3}));
    scene.move(second, translation({0, 0, 2}));
    EXPECT_EQ(seen_at(scene, 0.5, 0.25).hit.t, 98);
    EXPECT_EQ(seen_at(before, 0.5, 0.25).hit.t, 100);
    EXPECT_EQ(scene.size(), 2);
}

TEST_F(Copies, MayBeFlattenedOrShrunkToNothing) {
    Scene scene;
    scene.add(examples::bumpy_ball(6, 9), scaling(0));
    EXPECT_EQ(seen_at(scene, 0, 0).crossings, 0);
    scene.move(0, translation({5, 0, 1}) * scaling({1, 1, 0}));
    EXPECT_EQ(seen_at(scene, 5.1, 0.2).hit.t, 99);
    scene.add(unit_square(), translation({9, 0, 0}) * scaling({1, 1, -1e-6}));
    EXPECT_EQ(seen_at(scene, 9.5, 0.2).hit.normal, (float3{0, 0, -1}));
    scene.move(0, mat4(1));
    EXPECT_NEAR(seen_at(scene, 0.1, 0.2).hit.t, 99, 0.3);
}

TEST_F(Copies, HaveTheLooksThatTheHostGaveTheirMesh) {
    const Mesh mesh = unit_square()
                          .with_normals(Array<float3>(1, {{1, 0, 1}}), Array<int3>(2))
                          .with_materials(Array<int>({1, -1}));
    const Texture ramp = Array2D<float3>(1, 2, {{0, 0, 0}, {1, 1, 1}});
    Scene scene;
    scene.add(examples::bumpy_ball(3, 3), translation({9, 9, 9}));
    scene.add(mesh, scaling({2, 1, 1}), {Material(), {{1, 0.5, 0}}}, {Texture(), ramp});
    const Probes::Seen seen = seen_at(scene, 1.25, 0.25);
    EXPECT_TRUE(are_near(seen.normal, float3{1, 0, 2} / std::sqrt(5.0F)));
    EXPECT_EQ(seen.uv, (float2{0.625, 0.25}));
    EXPECT_TRUE(are_near(seen.material.color, {0.75, 0.375, 0}));
    EXPECT_EQ(seen_at(scene, 0.5, 0.75).material.color, Material().color);
    EXPECT_EQ(mesh.material_names(), (std::vector<std::string>{"0", "1"}));
}

TEST_F(Copies, RefuseWhatMakesNoSense) {
    Scene scene;
    const Mesh square = unit_square();
    const Mesh in_two = square.with_materials(Array<int>({0, 1}));
    const std::pair<std::function<void()>, const char*> refusals[] = {
        {[&] { scene.add(square, mat4()); }, "Scene: the transform is not affine"},
        {[&] { scene.add(square, scaling(NAN)); }, "the transform is not finite"},
        {[&] {
             scene.add(square, mat4(1), {.emission = {0, -1, 0}});
         },
         "emission is negative"},
        {[&] { scene.add(in_two, mat4(1), std::vector<Material>(1)); },
         "names is given 1 material"},
        {[&] { scene.move(0, mat4(1)); }, "there is no instance 0"},
        {[&] { (void)square.with_vertices(Array<float3>(3)); }, "moved vertices is 3"},
        {[&] { (void)square.with_uvs(Array<float2>(2), square.faces()); },
         "uses texture coordinate 2"},
        {[&] {
             (void)square.with_materials(Array<int>({0, 1}), {"a"});
         },
         "face 1 has material 1"},
        {[&] { save(scene, "scene.json"); }, "no format can save the type Scene"}};
    for (const auto& [work, message] : refusals) EXPECT_TRUE(holds(error_of(work), message));
    EXPECT_EQ(scene.size(), 0);
}

TEST_F(Copies, NeverShadowTheEndsOfARayBetweenThem) {
    Array<float3> vertices = examples::bumpy_ball(3, 5).vertices();
    for (float3& vertex : vertices) vertex /= size_of(vertex);
    const Mesh ball(vertices, examples::bumpy_ball(3, 5).faces());
    for (const auto& [size, far] : {std::pair{1.0F, 0.0F}, {1e-3F, 0}, {1e3F, 0}, {3, 1000}}) {
        const float3 centre{far, -far, far};
        Scene room;
        room.add(ball,
                 translation(centre) * rotation({1, 2, 3}, 1) * scaling(float3{-1, 2, 3} * size));
        const int2 failures = probes.false_shadows(room, centre, 100'000);
        EXPECT_EQ(failures.x, 0) << size << " at " << far;
        EXPECT_GT(failures.y, 80'000);
    }
}

TEST_F(Copies, AreTransformedAlikeByHostAndKernel) {
    const mat4 theirs = probes.placement({1, 2, 3}, {1, -2, 2}, 0.7);
    const mat4 ours = translation({1, 2, 3}) * rotation({1, -2, 2}, 0.7) * scaling({1, 2, 3});
    EXPECT_TRUE(are_near(placed(theirs, {3, 1, -2}), placed(ours, {3, 1, -2})));
    EXPECT_TRUE(are_near(placed(rotation({0, 0, 1}, M_PI_2), {1, 0, 0}), {0, 1, 0}));
    EXPECT_EQ(round_trip(ours, "matrix.json"), ours);
}

} // namespace
