#include "everyday/driver/table.hh"
#include "gen/HeldOutStatistics.hh"

#include <vector>

namespace everyday::held_out_statistics {
namespace {

using Kernels = HeldOutStatistics;

void z_scores(int rows, int cols, In<float> table, Out<float> scores) {
    std::vector<float> both(2 * cols);
    float *means = both.data(), *scales = means + cols;
#pragma omp parallel for reduction(+ : means[:cols])
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) means[col] += table[row * cols + col];
    for (int col = 0; col < cols; ++col) means[col] /= rows;
#pragma omp parallel for reduction(+ : scales[:cols])
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) {
            const float gap = table[row * cols + col] - means[col];
            scales[col] += gap * gap;
        }
    for (int col = 0; col < cols; ++col) scales[col] = std::sqrt(rows / scales[col]);
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col)
            scores[row * cols + col] = (table[row * cols + col] - means[col]) * scales[col];
}

void rolling_deviation(int size, int, In<double> prices, int window, Out<double> result) {
    constexpr int block = 512;
    const int count = size - window + 1;
#pragma omp parallel for
    for (int start = 0; start < count; start += block) {
        const int width = std::min(block, count - start);
        const double* x = prices + start;
        double means[block] = {}, squares[block] = {};
        for (int k = 0; k < window; ++k)
            for (int i = 0; i < width; ++i) means[i] += x[i + k];
        for (int i = 0; i < width; ++i) means[i] /= window;
        for (int k = 0; k < window; ++k)
            for (int i = 0; i < width; ++i)
                squares[i] += (x[i + k] - means[i]) * (x[i + k] - means[i]);
        for (int i = 0; i < width; ++i) result[start + i] = std::sqrt(squares[i] / (window - 1));
    }
}

void top_five(int rows, int cols, In<float> scores, Out<int> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float best[5];
        std::fill_n(best, 5, -1e30F);
        int* places = result + row * 5;
        for (int k = 0; k < cols; ++k) {
            const float score = scores[row * cols + k];
            if (score <= best[4]) continue;
            int i = 4;
            for (; i > 0 && best[i - 1] < score; --i) {
                best[i] = best[i - 1];
                places[i] = places[i - 1];
            }
            best[i] = score;
            places[i] = k;
        }
    }
}

// The test is a factor, since no processor could predict it as a branch.
void revenue(int size, In<int> days, In<Byte> regions, In<double> prices, In<int> quantities,
             int first, int end, Out<double> totals) {
    std::fill_n(totals, 25, 0);
#pragma omp parallel for reduction(+ : totals[:25])
    for (int i = 0; i < size; ++i) {
        const int wanted = (days[i] >= first) & (days[i] < end);
        totals[regions[i]] += prices[i] * (wanted * quantities[i]);
    }
}

auto prices_and_window(int size, int window) {
    return Inputs(randomised(Array<double>(size), 90, 110), window)
        .to(Array<double>(size - window + 1));
}

auto four_years_of_sales(int size) {
    return Inputs(indices(size, 1461), randomised(Bytes(size), 0, 25),
                  randomised(Array<double>(size), 1, 100), indices(size, 50), 365, 730)
        .to(Array<double>(25));
}

const Family
    family("statistics", Part::held_out,
           {
               row("z_scores", "standardising each column", {90000, 37}, grid_to_grid,
                   loops(z_scores), &Kernels::z_scores),
               row("rolling_deviation", "rolling standard deviation, in doubles", {400000, 20},
                   prices_and_window, loops(rolling_deviation), &Kernels::rolling_deviation,
                   spelling("looking back, with pow", &Kernels::rolling_deviation_looking_back),
                   spelling("pointer and lambdas", &Kernels::rolling_deviation_by_lambdas))
                   .within({1e-10, 1e-10}),
               row(
                   "top_five", "five largest of each row", {2048, 1000},
                   [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Ints(rows * 5)); },
                   loops(top_five), &Kernels::top_five),
               row("revenue", "filtered sums by group, in doubles", {1500000}, four_years_of_sales,
                   loops(revenue), &Kernels::revenue)
                   .within({1e-10, 1e-10}),
           });

} // namespace
} // namespace everyday::held_out_statistics
