#include "gen/Reductions.hh"
#include "harness/contest.hh"

#include <iterator>
#include <utility>

namespace bench {
namespace {

constexpr int bin_count = 256;

float sum(const float* values, int count) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int i = 0; i < count; ++i) total += values[i];
    return total;
}

void histogram(const unsigned char* values, int count, int* bins) {
    std::fill_n(bins, bin_count, 0);
#pragma omp parallel for reduction(+ : bins[:bin_count])
    for (int i = 0; i < count; ++i) ++bins[values[i]];
}

void sum_contest(int count) {
    const auto values = randomised(Bacon::Array<float>(count), 0, 1);
    float ours = 0;
    float theirs = 0;
    Reductions kernels;
    serve({.work = 1.0 * count,
           .ours = [&] { ours = kernels.sum(values); },
           .peers = {[&] { theirs = sum(values.ptr(), count); }},
           .difference = [&] { return std::abs(ours / theirs - 1); },
           .tolerance = 1e-3});
}

/// `skew` is the share of the values that fall into one bin, beyond its even part.
void histogram_contest(int count, float skew) {
    Bacon::Array<unsigned char> values(count);
    for (auto& value : values) value = random_in(0, 1) < skew ? 7 : random_in(0, bin_count);
    Bacon::Array<int> ours;
    Bacon::Array<int> theirs(bin_count);
    Reductions kernels;
    serve({.work = 1.0 * count,
           .ours = into(ours, [&] { return kernels.histogram(values); }),
           .peers = {[&] { histogram(std::as_const(values).ptr(), count, theirs.ptr()); }},
           .difference = [&] { return difference(ours, theirs); }});
}

void keep_contest(int count) {
    constexpr float limit = 0.01F;
    const auto values = randomised(Bacon::Array<float>(count), 0, 1);
    Bacon::Array<float> ours;
    std::vector<float> theirs;
    const auto copy_if = [&] {
        theirs.clear();
        std::copy_if(values.begin(), values.end(), std::back_inserter(theirs),
                     [](float value) { return value < limit; });
    };
    Reductions kernels;
    serve({.work = 1.0 * count,
           .ours = into(ours, [&] { return kernels.keep_below(values, limit); }),
           .peers = {copy_if},
           .difference = [&] { return std::ranges::equal(ours, theirs) ? 0 : 1; }});
}

} // namespace

void workload(const Arguments& arguments) {
    const int count = arguments.number(1);
    if (arguments.word(0) == "sum")
        sum_contest(count);
    else if (arguments.word(0) == "keep")
        keep_contest(count);
    else
        histogram_contest(count, arguments.word(0) == "skewed" ? 0.9F : 0.0F);
}

} // namespace bench
