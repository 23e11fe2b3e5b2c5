#include "gen/Shapes.hh"
#include "everyday/driver/table.hh"
#include "gen/PlainShapes.hh"

namespace everyday::shapes {
namespace {

constexpr int longest_delay = 500;

void centre(int count, int axes, In<float> middle, Out<float> points) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i)
        for (int d = 0; d < axes; ++d) points[i * axes + d] -= middle[d];
}

void fade(int rows, int cols, int channels, In<float> picture, In<float> weights,
          Out<float> faded) {
#pragma omp parallel for
    for (int pixel = 0; pixel < rows * cols; ++pixel)
        for (int c = 0; c < channels; ++c)
            faded[pixel * channels + c] = picture[pixel * channels + c] * weights[pixel];
}

void lags(int size, int, In<float> signal, int count, Out<float> sums) {
#pragma omp parallel for
    for (int lag = 0; lag < count; ++lag) {
        float total = 0;
        for (int i = 0; i < size - count; ++i) total += signal[i] * signal[i + lag];
        sums[lag] = total;
    }
}

void stretch(int size, In<float> coarse, Out<float> fine) {
#pragma omp parallel for
    for (int i = 0; i < size - 1; ++i) {
        fine[2 * i] = coarse[i];
        fine[2 * i + 1] = 0.5F * (coarse[i] + coarse[i + 1]);
    }
    fine[2 * size - 2] = coarse[size - 1];
}

void kronecker(int m, int n, In<float> a, In<float> b, Out<float> product) {
#pragma omp parallel for
    for (int row = 0; row < m * n; ++row)
        for (int j = 0; j < m; ++j)
            for (int k = 0; k < n; ++k)
                product[(row * m + j) * n + k] = a[row / n * m + j] * b[row % n * n + k];
}

void symmetric_product(int rows, int cols, In<float> lower, In<float> b, Out<float> product) {
#pragma omp parallel for
    for (int i = 0; i < rows; ++i) {
        std::fill_n(product + i * cols, cols, 0);
        for (int k = 0; k < rows; ++k) {
            const float factor = lower[std::max(i, k) * rows + std::min(i, k)];
            for (int j = 0; j < cols; ++j) product[i * cols + j] += factor * b[k * cols + j];
        }
    }
}

void echoes(int size, int count, In<float> signal, In<int> delays, int longest, Out<float> sums) {
    constexpr int block = 1024;
#pragma omp parallel for
    for (int start = 0; start < size - longest; start += block) {
        const int end = std::min(start + block, size - longest);
        std::fill(sums + start, sums + end, 0);
        for (int k = 0; k < count; ++k)
            for (int i = start; i < end; ++i) sums[i] += signal[i + delays[k]];
    }
}

const Family family(
    "shapes", Part::extra,
    {
        row(
            "centre", "centring points", {500000, 3},
            [](int count, int axes) { return Inputs(noise(axes)).to(noise(count, axes)); },
            loops(centre), &Shapes::centre, spelling("without short_rows", &PlainShapes::centre)),
        row(
            "fade", "a weight for each pixel", {480, 640, 3},
            [](int rows, int cols, int channels) {
                return Inputs(noise(rows, cols, channels), noise(rows, cols))
                    .to(Floats(rows * cols * channels));
            },
            loops(fade), &Shapes::fade, spelling("without few_columns", &PlainShapes::fade)),
        row(
            "lags", "autocorrelation", {200000, 33},
            [](int size, int count) { return Inputs(noise(size), count).to(Floats(count)); },
            loops(lags), &Shapes::lags, spelling("without few_instances", &PlainShapes::lags)),
        row(
            "stretch", "doubling a signal's rate", {2000000},
            [](int size) { return Inputs(noise(size)).to(Floats(2 * size - 1)); }, loops(stretch),
            &Shapes::stretch, spelling("without periods", &PlainShapes::stretch)),
        row(
            "scaled_blocks", "Kronecker product", {70, 30},
            [](int m, int n) { return Inputs(noise(m, m), noise(n, n)).to(Floats(m * m * n * n)); },
            loops(kronecker), &Shapes::kronecker,
            spelling("without flat", &PlainShapes::kronecker)),
        row(
            "symmetric_product", "symmetric product", {384, 333},
            [](int rows, int cols) {
                return Inputs(noise(rows, rows), noise(rows, cols)).to(Floats(rows * cols));
            },
            loops(symmetric_product), &Shapes::symmetric_product,
            spelling("without diagonals", &PlainShapes::symmetric_product)),
        row(
            "echoes", "sum of delayed copies", {400000, 40},
            [](int size, int count) {
                return Inputs(noise(size), indices(count, longest_delay), longest_delay)
                    .to(Floats(size - longest_delay));
            },
            loops(echoes), &Shapes::echoes, spelling("without spans", &PlainShapes::echoes)),
    });

} // namespace
} // namespace everyday::shapes
