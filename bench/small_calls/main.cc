// Jacobi steps on a grid so small that the cost of each call shows.
#include "gen/SmallCalls.hh"
#include "harness/contest.hh"

namespace bench {
namespace {

using Grid = Bacon::Array2D<float>;

constexpr int steps = 1000;

void relax_row(const float* __restrict grid, float* __restrict next, int n, int y) {
    for (int at = y * n + 1; at < y * n + n - 1; ++at)
        next[at] = 0.25F * (grid[at - n] + grid[at + n] + grid[at - 1] + grid[at + 1]);
}

void relax_serially(const float* grid, float* next, int n) {
    for (int y = 1; y < n - 1; ++y) relax_row(grid, next, n, y);
}

void relax_in_parallel(const float* grid, float* next, int n) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; ++y) relax_row(grid, next, n, y);
}

} // namespace

void workload(const Arguments& arguments) {
    const int n = arguments.number(1);
    const Grid start = randomised(Grid(n, n), 0, 1);
    Grid ours;
    Grid theirs;
    const auto stepping = [&](Grid& grid, auto step) -> Side {
        return [&, step] {
            grid = start.clone();
            Grid next = start.clone();
            for (int i = 0; i < steps; ++i) {
                step(grid, next);
                std::swap(grid, next);
            }
        };
    };
    const auto peer = [&](auto relax) {
        return stepping(theirs, [=](const Grid& a, Grid& b) { relax(a.ptr(), b.ptr(), n); });
    };
    SmallCalls kernels;
    serve({.work = 1.0 * n * n,
           .ours = arguments.word(0) == "in_place"
                       ? stepping(ours, [&](const Grid& a, Grid& b) { kernels.relax(a, b); })
                       : stepping(ours, [&](const Grid& a, Grid& b) { b = kernels.relaxed(a); }),
           .peers = {peer(relax_serially), peer(relax_in_parallel)},
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-4});
}

} // namespace bench
