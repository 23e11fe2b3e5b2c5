#include "gen/Streams.hh"
#include "harness/contest.hh"

namespace bench {
namespace {

constexpr float a = 0.75F;

void scaled_sum(const float* x, const float* y, float* result, int count) {
#pragma omp parallel for simd
    for (int i = 0; i < count; ++i) result[i] = a * x[i] + y[i];
}

void transpose(const float* matrix, float* result, long n) {
    constexpr long block = 32;
#pragma omp parallel for
    for (long top = 0; top < n; top += block)
        for (long left = 0; left < n; left += block)
            for (long row = top; row < std::min(top + block, n); ++row)
                for (long col = left; col < std::min(left + block, n); ++col)
                    result[row * n + col] = matrix[col * n + row];
}

void scaling_contest(int count, bool in_place) {
    const auto x = randomised(Bacon::Array<float>(count));
    const auto y = randomised(Bacon::Array<float>(count));
    Bacon::Array<float> ours = y.clone();
    Bacon::Array<float> theirs = y.clone();
    const Bacon::Array<float>& addend = in_place ? theirs : y;
    Streams kernels;
    serve({.work = 1.0 * count,
           .ours = in_place ? [&] { kernels.add_scaled(a, x, ours); }
                            : into(ours, [&] { return kernels.scaled_sum(a, x, y); }),
           .peers = {[&] { scaled_sum(x.ptr(), addend.ptr(), theirs.ptr(), count); }},
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-6});
}

void transpose_contest(int n) {
    const auto matrix = randomised(Bacon::Array2D<float>(n, n));
    Bacon::Array2D<float> ours;
    Bacon::Array2D<float> theirs(n, n);
    Streams kernels;
    serve({.work = 1.0 * n * n,
           .ours = into(ours, [&] { return kernels.transpose(matrix); }),
           .peers = {[&] { transpose(matrix.ptr(), theirs.ptr(), n); }},
           .difference = [&] { return difference(ours, theirs); }});
}

} // namespace

void workload(const Arguments& arguments) {
    if (arguments.word(0) == "transpose")
        transpose_contest(arguments.number(1));
    else
        scaling_contest(arguments.number(1), arguments.word(0) == "in_place");
}

} // namespace bench
