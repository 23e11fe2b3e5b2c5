#include "gen/MinPlus.hh"
#include "harness/ispc.hh"

using Peer = void(int row, int n, const int* first, const int* second, int* shortest);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int n = arguments.number(0);
    const auto first = randomised(Bacon::Array2D<int>(n, n), 0, 1e6);
    const auto second = randomised(Bacon::Array2D<int>(n, n), 0, 1e6);
    Bacon::Array2D<int> ours;
    Bacon::Array2D<int> theirs(n, n);
    MinPlus kernels;
    serve({.work = std::pow(n, 3),
           .ours = into(ours, [&] { return kernels.min_plus(first, second); }),
           .peers = ispc(peer_8, peer_16, n, n, first, second, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs); }});
}
