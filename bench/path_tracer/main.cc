#include "gen/PathTracer.hh"
#include "harness/ispc.hh"

using Sphere = PathTracer::Sphere;
using Surface = PathTracer::Surface;
using Peer = void(int row, const Sphere* spheres, int count, const PathTracer::Camera* camera,
                  int size, int samples, Bacon::float3* picture);
extern "C" Peer peer_8, peer_16;

namespace {

/// A ground, and on it a spiral of balls: seven in ten diffuse, two metal and one glass.
Bacon::Array<Sphere> scene(int count) {
    std::vector<Sphere> spheres{{{0, -200, 0}, {0.5, 0.5, 0.5}, 200, Surface::diffuse, 0}};
    for (int i = 1; i < count; ++i) {
        const float angle = 2.4F * i;
        const float distance = 6 * std::sqrt(float(i) / count);
        const float radius = bench::random_in(0.2, 0.45);
        const auto shade = [] { return bench::random_in(0.3, 1); };
        const Surface shiny = i % 10 < 9 ? Surface::metal : Surface::glass;
        spheres.push_back({{distance * std::cos(angle), radius, distance * std::sin(angle)},
                           {shade(), shade(), shade()},
                           radius,
                           i % 10 < 7 ? Surface::diffuse : shiny,
                           bench::random_in(0, 0.3)});
    }
    return {count, spheres};
}

} // namespace

void bench::workload(const Arguments& arguments) {
    const int count = arguments.number(0);
    const int size = arguments.number(1);
    const int samples = arguments.number(2);
    const Bacon::Array<Sphere> spheres = scene(count);
    const PathTracer::Camera camera{{9, 3, 5}, {0, 0, 0}, 40};
    Bacon::Array2D<Bacon::float3> ours;
    Bacon::Array2D<Bacon::float3> theirs(size, size);
    PathTracer kernels;
    serve(
        {.work = 1.0 * size * size * samples,
         .ours = into(ours, [&] { return kernels.render(spheres, camera, size, samples); }),
         .peers = ispc(peer_8, peer_16, size, spheres, count, &camera, size, samples, theirs.ptr()),
         .difference = [&] { return difference(ours, theirs, Norm::mean); },
         .tolerance = 5e-3});
}
