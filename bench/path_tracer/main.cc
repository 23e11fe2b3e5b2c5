#include "harness/ispc.hh"
#include "path_tracer/scene.hh"

using Sphere = PathTracer::Sphere;
using Peer = void(int row, const Sphere* spheres, int count, const PathTracer::Camera* camera,
                  int size, int samples, Bacon::float3* picture);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int count = arguments.number(0);
    const int size = arguments.number(1);
    const int samples = arguments.number(2);
    const Bacon::Array<Sphere> spheres = scene(count);
    const PathTracer::Camera camera = scene_camera;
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
