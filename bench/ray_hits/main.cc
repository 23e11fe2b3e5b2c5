#include "examples/common/Meshes.hh"
#include "gen/RayHits.hh"
#include "harness/ispc.hh"

using Peer = void(int part, int triangle_count, const Bacon::Triangle* triangles,
                  const Bacon::Ray* rays, int ray_count, int* hits);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int detail = arguments.number(1);
    RayHits kernels;
    const auto rays = kernels.make_beam(arguments.number(0));
    const auto triangles = kernels.triangles_of(examples::knot(65 * detail, 6 * detail));
    Bacon::Array<int> ours;
    Bacon::Array<int> theirs(triangles.size());
    serve({.work = 1.0 * rays.size() * triangles.size(),
           .ours = into(ours, [&] { return kernels.count_all_pairs(rays, triangles); }),
           .peers = ispc(peer_8, peer_16, tasks_for(triangles.cols()), triangles.cols(), triangles,
                         rays, rays.cols(), theirs.ptr()),
           .difference = [&] { return difference(ours, theirs, Norm::mean); },
           .tolerance = 1e-3});
}
