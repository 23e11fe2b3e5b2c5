#include "harness/contest.hh"

#include <Bacon/Timer.hh>
#include <Bacon/detail/Devices.hh>

#include <cstdint>
#include <iostream>
#include <stdexcept>

namespace bench {
namespace {

double seconds_for(const Side& side) {
    Bacon::Timer timer;
    side();
    return timer.time();
}

double best_of_a_burst(const Side& side) {
    constexpr double burst_seconds = 0.15;
    double best = INFINITY;
    for (Bacon::Timer burst; burst.time() < burst_seconds;)
        best = std::min(best, seconds_for(side));
    return best;
}

} // namespace

// The first line says how the check went. After it, each side's number is answered with its time.
void serve(const Contest& contest) {
    contest.ours();
    for (const Side& peer : contest.peers) {
        peer();
        const double difference = contest.difference();
        if (!(difference <= contest.tolerance))
            throw std::runtime_error("the results differ by " + std::to_string(difference));
    }
    std::cout << contest.work << '\t' << contest.peers.size() << '\t'
              << Bacon::detail::device_name() << '\t' << contest.note << std::endl;
    for (std::size_t side = 0; std::cin >> side;)
        std::cout << best_of_a_burst(side == 0 ? contest.ours : contest.peers.at(side - 1))
                  << std::endl;
}

// <random> would take seconds over the larger inputs.
float random_in(float low, float high) {
    static std::uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * static_cast<float>(state >> 40) * 0x1p-24F;
}

} // namespace bench

int main(int argc, char** argv) {
    try {
        bench::workload({{argv + 1, argv + argc}});
    } catch (const std::exception& error) {
        std::cerr << argv[0] << ": " << error.what() << '\n';
        return 1;
    }
}
