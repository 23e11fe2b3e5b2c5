#include "gen/Queries.hh"
#include "embree.hh"
#include "examples/common/Meshes.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <random>

using namespace Bacon;

namespace {

const Queries kernels;

const Mesh& large_ball() {
    static const Mesh mesh = examples::bumpy_ball(300, 600);
    return mesh;
}

Mesh placed(const Mesh& mesh, float scale, float3 center) {
    Array<float3> vertices = mesh.vertices().clone();
    for (float3& vertex : vertices) vertex = vertex * scale + center;
    return {vertices, mesh.faces()};
}

long misses(const Mesh& mesh, const Sphere& origins, int count) {
    const Array<Hit> hits = kernels.closest(mesh, kernels.aimed_rays(mesh, origins, count));
    return std::count_if(hits.begin(), hits.end(), [](const Hit& hit) { return hit.index < 0; });
}

Hit closest(const Mesh& mesh, const Ray& ray) {
    return kernels.closest(mesh, Array<Ray>(1, {ray})).get(0);
}

const Array<float3> one_triangle({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
const Ray downward{{0.25, 0.25, 2}, {0, 0, -1}};

} // namespace

TEST(Mesh, NoRayEscapesAClosedSurface) {
    const std::pair<float, float3> placements[] = {
        {1, {0, 0, 0}}, {1e-3, {0, 0, 0}}, {1e3, {0, 0, 0}}, {1, {1000, -3000, 2000}}};
    for (const auto& [scale, center] : placements)
        EXPECT_EQ(misses(placed(large_ball(), scale, center), {center, 0.85F * scale}, 1'000'000),
                  0)
            << scale << " at " << center;
}

// Long triangles whose edges lie on the faces of their boxes, with rays that start close by.
TEST(Mesh, NoRayEscapesALongSquarePipe) {
    constexpr int sides = 64;
    std::vector<float3> vertices{{0, 0, -1000}, {0, 0, 1000}};
    std::vector<int3> faces;
    for (int i = 0; i < sides; ++i) {
        const float x = std::cos(0.098175F * i), y = std::sin(0.098175F * i);
        const float reach = std::max(std::abs(x), std::abs(y));
        vertices.insert(vertices.end(),
                        {{x / reach, y / reach, -1000}, {x / reach, y / reach, 1000}});
        const int a = 2 + 2 * i, b = 2 + 2 * ((i + 1) % sides);
        faces.insert(faces.end(), {{a, b, b + 1}, {a, b + 1, a + 1}, {0, b, a}, {1, a + 1, b + 1}});
    }
    const Mesh pipe{Array(vertices), Array(faces)};
    Array<Ray> rays = kernels.aimed_rays(pipe, {{0, 0, 0}, 0.9}, 200'000);
    for (Ray& ray : rays) ray.direction.z = std::fmod(ray.direction.z, 1.5F) + 0.1F;
    for (const Hit& hit : kernels.closest(pipe, rays)) ASSERT_GE(hit.index, 0);
}

TEST(Mesh, AgreesWithTestingEveryTriangle) {
    const Mesh knot = examples::knot(100, 10);
    const Array<Ray> rays = kernels.aimed_rays(knot, {{0, 0, 0}, 5}, 6000);
    EXPECT_GT(kernels.check_mesh(knot, rays, 0, INFINITY), 12'000);
    EXPECT_GT(kernels.check_mesh(knot, rays, 0.5, 1), 2000);
    EXPECT_GT(kernels.check_mesh(knot, rays, -2, -0.1), 1000);
}

TEST(Mesh, AgreesWithEmbree) {
    Embree embree;
    embree.build(large_ball().vertices(), large_ball().faces());
    const Array<Ray> rays = kernels.aimed_rays(large_ball(), {{0, 0, 0}, 2}, 150'000);
    const Array<Hit> hits = kernels.closest(large_ball(), rays);
    for (std::size_t i = 2; i < rays.size(); i += 3) { // The random ones: Embree leaks on the rest.
        const float theirs = embree.distance(rays.get(i).origin, rays.get(i).direction);
        ASSERT_NEAR(std::min(hits.get(i).t, 9.0F), std::min(theirs, 9.0F), 1e-4) << i;
    }
}

TEST(Mesh, OddMeshesGiveAMissOrTheRightHit) {
    EXPECT_EQ(closest(Mesh(), downward).index, -1);
    EXPECT_EQ(closest(Mesh(), downward).t, INFINITY);

    const Mesh flat(one_triangle, Array<int3>({{0, 0, 0}, {0, 1, 1}, {0, 1, 2}, {2, 2, 1}}));
    EXPECT_EQ(closest(flat, downward).index, 2);
    EXPECT_EQ(closest(flat, {{0, 0, 2}, {0, 0, -1}}).index, 2);

    Array<int3> copies(1'000'000);
    copies.fill({0, 1, 2});
    const Mesh pile(one_triangle, copies);
    EXPECT_EQ(closest(pile, downward).t, 2);
    EXPECT_EQ(detail::Trees::view(pile)._leaves.size(),
              1U); // So a ray costs what it would with one.
    EXPECT_EQ(kernels.check_mesh(pile, Array<Ray>(1, {downward}), 0, INFINITY), 1'000'000);
}

TEST(Mesh, OddRaysGiveAMissOrTheRightHit) {
    const Mesh ball = examples::bumpy_ball(7, 8);
    std::vector<Ray> broken{{{0, 0, 0}, {0, 0, 0}}};
    for (const float odd : {NAN, INFINITY, -INFINITY})
        broken.insert(broken.end(), {{{0, odd, 0}, {0, 1, 0}},
                                     {{0, 0, 0}, {odd, 1, 0}},
                                     {{odd, odd, odd}, {odd, odd, odd}}});
    EXPECT_EQ(kernels.check_mesh(ball, Array(broken), 0, INFINITY), 0);
    EXPECT_EQ(closest(ball, {{0, 0, 0}, {-0.0, 2, 0}}).t, 0.5);
    EXPECT_EQ(closest(ball, {{0, 0, 0}, {1e-42, -1, -0.0}}).t, 1);
    EXPECT_EQ(kernels.check_mesh(ball, Array<Ray>(1, {downward}), NAN, 9), 0);
}

TEST(Mesh, ShadesAsItsFileSays) {
    const std::string path =
        testing::TempDir() + "bacon-shading-" + std::to_string(getpid()) + ".obj";
    std::ofstream(path) << "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 9 9 9\nvt 1 1\nvt 5 1\nvt 1 9\n"
                           "vn 0 0 5\nvn 1 0 0\nf 1 3 4\nusemtl red\nf 1/1/1 2/2/2 3/3/2\n";
    const Mesh mesh = Mesh::load(path);
    std::remove(path.c_str());
    const Array<Ray> rays({downward, {{-0.25, 0.5, 2}, {0, 0, -1}}, {{5, 5, 5}, {0, 0, -1}}});
    const auto shadings = kernels.shade(mesh, kernels.closest(mesh, rays));

    EXPECT_FLOAT_EQ(shadings.get(0).normal.x, M_SQRT1_2);
    EXPECT_EQ(shadings.get(0).uv, (float2{2, 3}));
    EXPECT_EQ(shadings.get(0).material, 0);
    EXPECT_EQ(shadings.get(0).bounds.low, (float3{-1, 0, 0}));
    EXPECT_EQ(shadings.get(0).bounds.high, (float3{1, 1, 0}));
    EXPECT_EQ(shadings.get(1).normal, (float3{0, 0, 1}));
    EXPECT_EQ(shadings.get(1).uv, (float2{0.5, 0.25}));
    EXPECT_EQ(shadings.get(1).material, -1);
    EXPECT_EQ(shadings.get(2).material, -1);
}

TEST(Mesh, WithoutNormalsASphereIsStillSmooth) {
    const Mesh coarse = examples::bumpy_ball(5, 9);
    Array<float3> vertices = coarse.vertices().clone();
    for (float3& v : vertices) v /= std::hypot(v.x, v.y, v.z);
    const Mesh sphere(vertices, coarse.faces());
    const Array<Hit> hits = kernels.closest(sphere, kernels.aimed_rays(sphere, {{}, 0.5}, 300));
    const auto shadings = kernels.shade(sphere, hits);
    for (std::size_t i = 0; i < hits.size(); ++i) {
        const float3 point = hits.get(i).point;
        const float3 error = shadings.get(i).normal - point / std::hypot(point.x, point.y, point.z);
        ASSERT_LT(std::hypot(error.x, error.y, error.z), 1e-5);
    }
}

TEST(Mesh, AKernelWritesOnlyACopyOfItsVertices) {
    const Array<float3> corners({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    const Mesh mesh(corners, Array<int3>(1, {{0, 1, 2}}));
    Array<float3> moved = mesh.vertices();
    for (int round = 0; round < 2; ++round)
        EXPECT_EQ(kernels.lift(mesh, mesh.vertices(), moved), 1);
    EXPECT_EQ(moved.get(1), (float3{1, 0, 1}));
    EXPECT_EQ(mesh.vertices(), corners);
}

TEST(Mesh, OneThatIsChosenByReferenceAnswersAsItDoesByName) {
    const std::array meshes{examples::bumpy_ball(9, 9), Mesh(),
                            placed(examples::bumpy_ball(20, 30), 0.5, {0.2, 0, 0})};
    const Array<Ray> rays = kernels.aimed_rays(meshes[2], {{}, 2}, 1000);
    const Array<Hit> chosen = kernels.closest_of_chosen(meshes[0], meshes[1], meshes[2], rays);
    for (int which = 0; which < 3; ++which) {
        const Array<Hit> named = kernels.closest(meshes[which], rays);
        const auto shadings = kernels.shade(meshes[which], named);
        int hits = 0;
        for (int i = which; i < 1000; i += 3) {
            ASSERT_EQ(chosen.get(i).index, named.get(i).index) << i;
            ASSERT_EQ(chosen.get(i).t, named.get(i).t) << i;
            if (named.get(i).index < 0) continue;
            ASSERT_EQ(chosen.get(i).normal, shadings.get(i).normal) << i;
            ++hits;
        }
        EXPECT_EQ(hits > 50, which != 1) << hits;
    }
}

TEST(Bvh, AgreesWithTestingEveryShape) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> place(-1, 1), size(0, 0.15);
    Array<Sphere> spheres(700);
    Array<Queries::Disc> discs(300);
    for (auto& sphere : spheres)
        sphere = {{place(random), place(random), place(random)}, size(random)};
    for (auto& disc : discs) disc = {{place(random), place(random), place(random)}, size(random)};
    spheres.set(5, {{0, 0, 0}, 0.5});
    spheres.set(600, spheres.get(5));
    discs.set(7, {{0, -1, 0}, INFINITY});

    const Queries::Scene scene{spheres, discs};
    spheres.fill({}); // The scene has its own.
    const Array<Ray> rays = kernels.aimed_rays(examples::bumpy_ball(9, 9), {{}, 2}, 4000);
    for (const auto& [t_min, t_max] : {std::pair{0.0F, INFINITY}, {0.3F, 0.9F}}) {
        const int2 hits = kernels.check_scene(scene, rays, t_min, t_max);
        EXPECT_GT(hits.x, 4000);
        EXPECT_GT(hits.y, 500);
    }
    EXPECT_EQ(kernels.check_scene({}, rays, 0, INFINITY), int2{});
}

TEST(Hit, ASpawnedRayNeverHitsItsOwnSpot) { EXPECT_GT(kernels.check_spawning(500'000), 1'200'000); }
