#include "gen/Algorithms.hh"
#include "harness/contest.hh"

#include <numeric>

namespace bench {
namespace {

void sort_contest(int count) {
    const auto values = randomised(Bacon::Array<float>(count));
    Bacon::Array<float> ours;
    Bacon::Array<float> theirs(count);
    const auto sort = [&] {
        std::ranges::copy(values, theirs.begin());
        std::sort(theirs.begin(), theirs.end());
    };
    serve({.work = 1.0 * count,
           .ours = into(ours, [&] { return Algorithms().sort_floats(values); }),
           .peers = {sort},
           .difference = [&] { return difference(ours, theirs); }});
}

void copy(const float* from, int count, float* to) {
#pragma omp parallel for simd
    for (int i = 0; i < count; ++i) to[i] = from[i];
}

/// The peer only copies, which no scan can beat.
void scan_contest(int count) {
    const auto values = randomised(Bacon::Array<float>(count), 0, 1);
    Bacon::Array<float> ours;
    Bacon::Array<float> copied(count);
    Bacon::Array<float> expected(count);
    std::inclusive_scan(values.begin(), values.end(), expected.begin(), std::plus(), 0.0);
    serve({.work = 1.0 * count,
           .ours = into(ours, [&] { return Algorithms().scan_floats(values); }),
           .peers = {[&] { copy(values.ptr(), count, copied.ptr()); }},
           .difference = [&] { return difference(ours, expected); },
           .tolerance = 1e-4});
}

} // namespace

void workload(const Arguments& arguments) {
    const int count = arguments.number(1);
    if (arguments.word(0) == "sort")
        sort_contest(count);
    else if (arguments.word(0) == "scan")
        scan_contest(count);
    else
        static_cast<void>(Algorithms().many_steps(count));
}

} // namespace bench
