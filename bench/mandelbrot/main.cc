#include "gen/Mandelbrot.hh"
#include "harness/ispc.hh"

using Peer = void(int row, int size, int limit, int* times);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int size = arguments.number(0);
    constexpr int limit = 256;
    Bacon::Array2D<int> ours;
    Bacon::Array2D<int> theirs(size, size);
    Mandelbrot kernels;
    serve({.work = 1.0 * size * size,
           .ours = into(ours, [&] { return kernels.escape_times(size, limit); }),
           .peers = ispc(peer_8, peer_16, size, size, limit, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs, Norm::mean); },
           .tolerance = 2e-3});
}
