#include "everyday/driver/table.hh"
#include "gen/HeldOutStatistics.hh"

#include <numbers>

namespace everyday::held_out_statistics {
namespace {

using Kernels = HeldOutStatistics;

void column_ranges(int rows, int cols, In<float> table, Out<float> ranges) {
    constexpr int most_cols = 256;
    float low[most_cols], high[most_cols];
    std::fill_n(low, most_cols, 1e30F);
    std::fill_n(high, most_cols, -1e30F);
#pragma omp parallel for reduction(min : low) reduction(max : high)
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) {
            low[col] = std::min(low[col], table[row * cols + col]);
            high[col] = std::max(high[col], table[row * cols + col]);
        }
    for (int col = 0; col < cols; ++col) ranges[col] = high[col] - low[col];
}

void joint_histogram(int rows, int cols, In<Byte> a, In<Byte> b, Out<int> counts) {
    std::fill_n(counts, 64 * 64, 0);
#pragma omp parallel for reduction(+ : counts[:64 * 64])
    for (int i = 0; i < rows * cols; ++i) ++counts[a[i] / 4 * 64 + b[i] / 4];
}

void density(int sample_count, int place_count, In<float> samples, In<float> places, float width,
             Out<float> result) {
#pragma omp parallel for
    for (int i = 0; i < place_count; ++i) {
        float total = 0;
        for (int k = 0; k < sample_count; ++k) {
            const float z = (places[i] - samples[k]) / width;
            total += std::exp(-0.5F * z * z);
        }
        result[i] = total / (sample_count * width * std::sqrt(2 * std::numbers::pi_v<float>));
    }
}

const Family family(
    "statistics", Part::held_out,
    {
        row(
            "column_ranges", "range of each column", {80000, 50},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(cols)); },
            loops(column_ranges), &Kernels::column_ranges)
            .within({0, 0}),
        row(
            "joint_histogram", "joint histogram of two pictures", {1200, 1600},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), grey_picture(rows, cols)).to(Ints(64 * 64));
            },
            loops(joint_histogram), &Kernels::joint_histogram),
        row(
            "density", "kernel density estimate", {5000, 500},
            [](int samples, int places) {
                return Inputs(noise(samples), noise(places), 0.2F).to(Floats(places));
            },
            loops(density), &Kernels::density),
    });

} // namespace
} // namespace everyday::held_out_statistics
