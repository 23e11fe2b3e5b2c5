#include "gen/NBody.hh"
#include "harness/ispc.hh"

using Peer = void(int part, int count, const Bacon::float4* bodies, float softening,
                  Bacon::float3* result);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int count = arguments.number(0);
    constexpr float softening = 0.01F;
    Bacon::Array<Bacon::float4> bodies(count);
    for (auto& body : bodies)
        body = {random_in(-1, 1), random_in(-1, 1), random_in(-1, 1), random_in(1, 2)};
    Bacon::Array<Bacon::float3> ours;
    Bacon::Array<Bacon::float3> theirs(count);
    NBody kernels;
    serve({.work = 1.0 * count * count,
           .ours = into(ours, [&] { return kernels.accelerations(bodies, softening); }),
           .peers = ispc(peer_8, peer_16, tasks_for(count), count, bodies, softening, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-4});
}
