#include "gen/DistanceField.hh"
#include "harness/ispc.hh"

using Peer = void(int row, int size, float* depth);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int size = arguments.number(0);
    Bacon::Array2D<float> ours;
    Bacon::Array2D<float> theirs(size, size);
    DistanceField kernels;
    serve({.work = 1.0 * size * size,
           .ours = into(ours, [&] { return kernels.march(size); }),
           .peers = ispc(peer_8, peer_16, size, size, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs, Norm::mean); },
           .tolerance = 1e-4});
}
