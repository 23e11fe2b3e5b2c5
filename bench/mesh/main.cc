// Builds and walks the tree of a closed mesh, against Embree.
#include "examples/common/Meshes.hh"
#include "gen/MeshRays.hh"
#include "harness/contest.hh"
#include "tests/mesh/embree.hh"

void bench::workload(const Arguments& arguments) {
    const std::string& kind = arguments.word(0);
    const int rings = arguments.number(1);
    const Bacon::Mesh ball = examples::bumpy_ball(rings, 2 * rings);
    const Bacon::Array<Bacon::float3> vertices = ball.vertices();
    const Bacon::Array<Bacon::int3> faces = ball.faces();
    MeshRays kernels;
    const auto rays = kernels.random_rays(arguments.number(2), kind == "outside");

    Bacon::Mesh mesh;
    Embree embree;
    Bacon::Array<float> ours, theirs(rays.size());
    const Side our_build = [&] {
        mesh = {};
        mesh = {vertices, faces};
        (void)Bacon::detail::Trees::view(mesh);
    };
    const Side their_build = [&] { embree.build(vertices, faces); };
    const Side our_rays = into(ours, [&] { return kernels.distances(mesh, rays); });
    const Side their_rays = [&, ray = rays.ptr(), distance = theirs.ptr()] {
#pragma omp parallel for schedule(dynamic, 1024)
        for (int i = 0; i < rays.cols(); ++i)
            distance[i] = std::min(embree.distance(ray[i].origin, ray[i].direction), 4.0F);
    };
    const auto after_tracing = [&] {
        our_rays();
        their_rays();
        return difference(ours, theirs, Norm::mean);
    };

    our_build();
    their_build();
    const bool builds = kind == "build";
    serve({.work = 1.0 * (builds ? faces.size() : rays.size()),
           .ours = builds ? our_build : our_rays,
           .peers = {builds ? their_build : their_rays},
           .difference = after_tracing,
           .tolerance = 1e-5});
}
