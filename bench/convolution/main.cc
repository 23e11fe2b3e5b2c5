#include "gen/Convolution.hh"
#include "harness/ispc.hh"

using Peer = void(int row, int size, int width, const float* image, const float* weights,
                  float* result);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    const int width = arguments.number(0);
    const int size = arguments.number(1);
    const auto image = randomised(Bacon::Array2D<float>(size, size));
    const auto weights = randomised(Bacon::Array2D<float>(width, width));
    Bacon::Array2D<float> ours;
    Bacon::Array2D<float> theirs(size, size);
    Convolution kernels;
    serve({.work = 1.0 * size * size,
           .ours = into(ours, [&] { return kernels.convolve(image, weights); }),
           .peers = ispc(peer_8, peer_16, size, size, width, image, weights, theirs.ptr()),
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-5});
}
