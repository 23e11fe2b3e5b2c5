#include "gen/BlackScholes.hh"
#include "harness/ispc.hh"

using Peer = void(int row, int width, const float* spot, const float* strike, const float* years,
                  float rate, float volatility, float* prices);
extern "C" Peer peer_8, peer_16;

void bench::workload(const Arguments& arguments) {
    constexpr int per_task = 20'000;
    constexpr float rate = 0.02F;
    constexpr float volatility = 0.3F;
    const int tasks = arguments.number(0) / per_task;
    const int count = tasks * per_task;
    const auto spot = randomised(Bacon::Array<float>(count), 50, 150);
    const auto strike = randomised(Bacon::Array<float>(count), 50, 150);
    const auto years = randomised(Bacon::Array<float>(count), 0.25, 5);
    Bacon::Array<float> ours;
    Bacon::Array<float> theirs(count);
    BlackScholes kernels;
    const auto price = [&] { return kernels.call_prices(spot, strike, years, rate, volatility); };
    serve({.work = 1.0 * count,
           .ours = into(ours, price),
           .peers = ispc(peer_8, peer_16, tasks, per_task, spot, strike, years, rate, volatility,
                         theirs.ptr()),
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-4});
}
