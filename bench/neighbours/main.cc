#include "gen/Neighbours.hh"
#include "harness/ispc.hh"

using Peer = void(int part, int count, const Bacon::float3* points, float radius, int* counts);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int count = arguments.number(0);
    constexpr float radius = 100.5F;
    // Whole coordinates make every squared distance exact, so the counts must be equal.
    const auto coordinate = [] { return std::floor(random_in(0, 1000)); };
    Bacon::Array<Bacon::float3> points(count);
    for (auto& point : points) point = {coordinate(), coordinate(), coordinate()};
    Bacon::Array<int> ours;
    Bacon::Array<int> theirs(count);
    Neighbours kernels;
    serve({.work = 1.0 * count * count,
           .ours = into(ours, [&] { return kernels.count_neighbours(points, radius); }),
           .peers = ispc(peer_8, peer_16, tasks_for(count), count, points, radius, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs); }});
}
