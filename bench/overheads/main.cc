// Makes one call and prints its arrays' sizes, so that overheads.py can watch a whole process. Or
// makes many, and prints their times.
#include "gen/Neighbours.hh"
#include "gen/Products.hh"
#include "gen/Reductions.hh"
#include "gen/Streams.hh"
#include "harness/contest.hh"

namespace bench {
namespace {

template <class Result, class... Operands>
void print_bytes(const Result& result, const Operands&... operands) {
    std::cout << (operands.byte_size() + ...) << ' ' << result.byte_size() << '\n';
}

/// Prints the seconds of the first call, of the second, and of one among many.
template <class Call>
void time_calls(Call call) {
    const auto seconds_each = [&](int calls) {
        const Bacon::Timer timer;
        for (int i = 0; i < calls; ++i) call();
        return timer.time() / calls;
    };
    const double first = seconds_each(1);
    const double second = seconds_each(1);
    double usual = INFINITY;
    for (const Bacon::Timer timer; timer.time() < 0.3;) usual = std::min(usual, seconds_each(100));
    std::cout << first << ' ' << second << ' ' << usual << '\n';
}

} // namespace

void workload(const Arguments& arguments) {
    const std::string& kind = arguments.word(0);
    const int n = arguments.number(1);
    if (kind == "calls") {
        const auto values = randomised(Bacon::Array<float>(n));
        time_calls([&] { (void)Streams().scaled_sum(2, values, values); });
    } else if (kind == "product") {
        const auto left = randomised(Bacon::Array2D<float>(n, n));
        const auto right = randomised(Bacon::Array2D<float>(n, n));
        print_bytes(Products().multiply(left, right), left, right);
    } else if (kind == "all_pairs") {
        Bacon::Array<Bacon::float3> points(n);
        for (auto& point : points) point = {random_in(0, 1), random_in(0, 1), random_in(0, 1)};
        print_bytes(Neighbours().count_neighbours(points, 0.01F), points);
    } else {
        const auto values = randomised(Bacon::Array<float>(n), 0, 1);
        print_bytes(kind == "list" ? Reductions().keep_below(values, 0.5F)
                                   : Streams().scaled_sum(2, values, values),
                    values);
    }
}

} // namespace bench
