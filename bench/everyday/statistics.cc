#include "gen/Statistics.hh"
#include "everyday/driver/table.hh"

#include <numbers>

namespace everyday::statistics {
namespace {

void histogram(int size, In<float> values, int bins, Out<int> counts) {
    std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[:bins])
    for (int i = 0; i < size; ++i)
        if (values[i] >= 0 && values[i] < 1) ++counts[static_cast<int>(values[i] * bins)];
}

void moments(int size, In<float> values, Out<double> result) {
    double sum = 0, squares = 0;
#pragma omp parallel for reduction(+ : sum, squares)
    for (int i = 0; i < size; ++i) {
        const double value = values[i];
        sum += value;
        squares += value * value;
    }
    result[0] = sum;
    result[1] = squares;
}

void row_argmax(int rows, int cols, In<float> a, Out<int> places) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* values = a + row * cols;
        float highest = values[0];
        for (int k = 0; k < cols; ++k) highest = std::max(highest, values[k]);
        places[row] = std::find(values, values + cols, highest) - values;
    }
}

void cosines(int rows, int cols, In<float> items, In<float> query, Out<float> result) {
    float query_squares = 0;
    for (int k = 0; k < cols; ++k) query_squares += query[k] * query[k];
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float product = 0, squares = 0;
        for (int k = 0; k < cols; ++k) {
            product += items[row * cols + k] * query[k];
            squares += items[row * cols + k] * items[row * cols + k];
        }
        result[row] = product / std::sqrt(squares * query_squares);
    }
}

// Each part fills the start of its own stretch of the output, and then the gaps are closed.
int outliers(int size, In<float> values, float limit, Out<int> found) {
    constexpr int parts = 64;
    const int stretch = (size + parts - 1) / parts;
    int counts[parts];
#pragma omp parallel for
    for (int part = 0; part < parts; ++part) {
        const int start = part * stretch, end = std::min(start + stretch, size);
        int count = 0;
        for (int i = start; i < end; ++i)
            if (std::abs(values[i]) > limit) found[start + count++] = i;
        counts[part] = count;
    }
    int total = 0;
    for (int part = 0; part < parts; ++part)
        for (int i = 0; i < counts[part]; ++i) found[total++] = found[part * stretch + i];
    return total;
}

void running_totals(int rows, int cols, In<float> a, Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int i = row * cols; i < (row + 1) * cols; ++i) result[i] = total += a[i];
    }
}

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
    "statistics", Part::tuning,
    {
        row(
            "histogram", "100-bin histogram of floats", {2000000},
            [](int size) {
                return Inputs(randomised(Floats(size), -0.005, 1.005), 100).to(Ints(100));
            },
            loops(histogram), &Statistics::histogram,
            spelling("atomic_inc", &Statistics::histogram_by_atomics),
            spelling("floor and an early return", &Statistics::histogram_by_floor)),
        row(
            "moments", "sum and sum of squares, in doubles", {5000000},
            [](int size) { return Inputs(noise(size)).to(Array<double>(2)); }, loops(moments),
            &Statistics::moments)
            .within({1e-10, 1e-10}),
        row(
            "row_argmax", "place of each row's maximum", {3000, 1000},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Ints(rows)); },
            loops(row_argmax), &Statistics::row_argmax),
        row(
            "cosines", "cosine similarity with a query", {50000, 300},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(cols)).to(Floats(rows));
            },
            loops(cosines), &Statistics::cosines, in_order(&Statistics::cosines_in_order)),
        row(
            "outliers", "listing the 2% of outliers", {2500000},
            [](int size) { return Inputs(noise(size), 0.98F).to(Ints(size)); }, loops(outliers),
            &Statistics::outliers),
        row("running_totals", "running total along each row", {5000, 365}, grid_to_grid,
            loops(running_totals), &Statistics::running_totals),
        row(
            "column_ranges", "range of each column", {80000, 50},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(cols)); },
            loops(column_ranges), &Statistics::column_ranges)
            .within({0, 0}),
        row(
            "joint_histogram", "joint histogram of two pictures", {1200, 1600},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), grey_picture(rows, cols)).to(Ints(64 * 64));
            },
            loops(joint_histogram), &Statistics::joint_histogram),
        row(
            "density", "kernel density estimate", {5000, 500},
            [](int samples, int places) {
                return Inputs(noise(samples), noise(places), 0.2F).to(Floats(places));
            },
            loops(density), &Statistics::density),
    });

} // namespace
} // namespace everyday::statistics
