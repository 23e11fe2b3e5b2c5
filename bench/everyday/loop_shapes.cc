// The rows of Shapes.bc that need an optimisation of a loop.
#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"
#include "gen/PlainShapes.hh"
#include "gen/Shapes.hh"

namespace everyday::loop_shapes {
namespace {

constexpr int longest_delay = 500;

void lags(int size, int, In<float> signal, int count, Out<float> sums) {
#pragma omp parallel for
    for (int lag = 0; lag < count; ++lag) {
        float total = 0;
        for (int i = 0; i < size - count; ++i) total += signal[i] * signal[i + lag];
        sums[lag] = total;
    }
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

void shares_of_row(int rows, int cols, In<float> a, Out<float> shares) {
#pragma omp parallel for
    for (int i = 0; i < rows; ++i) {
        float total = 0;
        for (int k = 0; k < cols; ++k) total += std::fabs(a[i * cols + k]);
        for (int k = 0; k < cols; ++k) shares[i * cols + k] = a[i * cols + k] / total;
    }
}

void product_by_rows(int n, In<float> a, In<float> b, Out<float> product) {
    using namespace blas;
    cblas_sgemm(row_major, as_given, as_given, n, n, n, 1, a, n, b, n, 0, product, n);
}

void decay(int rows, int cols, In<float> signals, Out<float> filtered) {
#pragma omp parallel for
    for (int i = 0; i < rows; ++i) {
        float last = filtered[i * cols] = 0;
        for (int k = 1; k < cols; ++k)
            filtered[i * cols + k] = last = 0.9F * last + signals[i * cols + k];
    }
}

void first_inside(int size, int count, In<float> places, In<float> centres, Out<int> found) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        int k = 0;
        while (k < count && std::fabs(places[i] - centres[k]) > 0.02F) ++k;
        found[i] = k;
    }
}

void variation(int rows, int cols, In<float> grid, Out<float> totals) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int i = row * cols + 1; i < (row + 1) * cols; ++i)
            total += std::fabs(grid[i] - grid[i - 1]);
        totals[row] = total;
    }
}

void votes(int rows, int, In<int> starts, In<int> voters, In<int> weights, In<int> choices,
           Out<int> totals) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        int total = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k)
            total += weights[k] * choices[voters[k]];
        totals[row] = total;
    }
}

void weighted_picks(int rows, int, In<int> starts, In<int> picks, In<float> weights,
                    In<float> values, Out<float> totals) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) total += weights[k] * values[picks[k]];
        totals[row] = total;
    }
}

void column_energies(int rows, int cols, In<float> table, Out<float> energies) {
    std::fill_n(energies, cols, 0);
#pragma omp parallel for reduction(+ : energies[:cols])
    for (int i = 0; i < rows; ++i)
        for (int k = 0; k < cols; ++k) energies[k] += table[i * cols + k] * table[i * cols + k];
}

void polygon_areas(int count, int sides, In<float2> corners, Out<float> areas) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        const auto wedge = [&](int from, int to) {
            const float2 a = corners[i * sides + from];
            const float2 b = corners[i * sides + to];
            return a.x * b.y - a.y * b.x;
        };
        float total = wedge(sides - 1, 0);
        for (int k = 0; k < sides - 1; ++k) total += wedge(k, k + 1);
        areas[i] = total / 2;
    }
}

void polynomial_product(int n, int m, In<float> a, In<float> b, Out<float> c) {
#pragma omp parallel for schedule(dynamic, 32)
    for (int i = 0; i < n + m - 1; ++i) {
        float total = 0;
        for (int k = std::max(0, i - m + 1); k <= std::min(i, n - 1); ++k) total += a[k] * b[i - k];
        c[i] = total;
    }
}

void ring_correlation(int size, In<float> a, In<float> b, Out<float> sums) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        float total = 0;
        for (int k = 0; k < size - i; ++k) total += b[k] * a[i + k];
        for (int k = size - i; k < size; ++k) total += b[k] * a[i + k - size];
        sums[i] = total;
    }
}

void smaller_ones(int size, In<float> values, Out<long> counts) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        int count = 0;
        for (int k = 0; k < size; ++k) count += static_cast<int>(values[k] < values[i]);
        counts[i] = count;
    }
}

void plane_sums(int deep, int side, In<float> planes, Out<float> sums) {
#pragma omp parallel for
    for (int i = 0; i < deep; ++i) {
        float total = 0;
        for (int k = 0; k < side * side; ++k) total += planes[i * side * side + k];
        sums[i] = total;
    }
}

void residual_sums(int rows, int cols, In<float> x, In<float> y, In<float> weights,
                   Out<float> slopes) {
    std::fill_n(slopes, cols, 0);
#pragma omp parallel for reduction(+ : slopes[:cols])
    for (int i = 0; i < rows; ++i) {
        float guess = 0;
        for (int k = 0; k < cols; ++k) guess += x[i * cols + k] * weights[k];
        for (int k = 0; k < cols; ++k) slopes[k] += (guess - y[i]) * x[i * cols + k];
    }
}

void fold_periods(int count, int, In<float> signal, int period, Out<float> sums) {
    std::fill_n(sums, period, 0);
#pragma omp parallel for reduction(+ : sums[:period])
    for (int i = 0; i < count; ++i)
        for (int k = 0; k < period; ++k) sums[k] += signal[i * period + k];
}

void descriptor_distances(int rows, int cols, In<Byte> descriptors, In<Byte> wanted,
                          Out<int> distances) {
#pragma omp parallel for
    for (int i = 0; i < rows; ++i) {
        int total = 0;
        for (int k = 0; k < cols; ++k) total += std::abs(descriptors[i * cols + k] - wanted[k]);
        distances[i] = total;
    }
}

void chosen_powers(int, int size, In<float> values, In<int> chosen, int count, Out<float> powers) {
    constexpr int block = 256;
#pragma omp parallel for
    for (int first = 0; first < size; first += block) {
        const int width = std::min(block, size - first);
        float factors[block];
        for (int i = 0; i < width; ++i) factors[i] = values[chosen[first + i]];
        std::fill_n(powers + first, width, 1);
        for (int k = 1; k < count; ++k)
            for (int i = 0; i < width; ++i)
                powers[k * size + first + i] = powers[(k - 1) * size + first + i] * factors[i];
    }
}

void sum_words(int rows, int cols, In<Byte> packets, Out<unsigned> sums) {
#pragma omp parallel for
    for (int i = 0; i < rows; ++i) {
        unsigned total = 0;
        for (int k = 0; k < cols / 2; ++k)
            total += packets[i * cols + 2 * k] << 8 | packets[i * cols + 2 * k + 1];
        sums[i] = total;
    }
}

const Family family(
    "shapes", Part::extra,
    {
        row(
            "lags", "autocorrelation", {200000, 33},
            [](int size, int count) { return Inputs(noise(size), count).to(Floats(count)); },
            loops(lags), &Shapes::lags, spelling("without few_instances", &PlainShapes::lags)),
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
        row("shares_of_row", "each element over its row's sum", {4000, 300}, grid_to_grid,
            loops(shares_of_row), &Shapes::shares_of_row,
            spelling("without shared_loops", &PlainShapes::shares_of_row)),
        row(
            "rows_of_product", "a product, by rows", {500},
            [](int n) { return Inputs(noise(n, n), noise(n, n)).to(Floats(n * n)); },
            open_blas(product_by_rows), &Shapes::product_by_rows,
            spelling("without loop_axis", &PlainShapes::product_by_rows)),
        row("decay", "a recursive filter", {500, 3000}, grid_to_grid, loops(decay), &Shapes::decay,
            spelling("without forward", &PlainShapes::decay)),
        row(
            "first_inside", "the first interval that holds a point", {200000, 100},
            [](int size, int count) { return Inputs(noise(size), noise(count)).to(Ints(size)); },
            loops(first_inside), &Shapes::first_inside,
            spelling("without masks", &PlainShapes::first_inside)),
        row(
            "variation", "total variation of each row", {4000, 1000},
            [](int rows, int cols) {
                return Inputs(randomised(Image2D<float>(rows, cols))).to(Floats(rows));
            },
            loops(variation), &Shapes::variation,
            spelling("without ends", &PlainShapes::variation)),
        row(
            "votes", "weighted votes of neighbours", {4000, 200},
            [](int rows, int length) {
                const Pattern graph = sparse_pattern(rows, length, rows);
                return Inputs(graph.starts, graph.columns, indices(graph.entries(), 100),
                              indices(rows, 100))
                    .to(Ints(rows));
            },
            loops(votes), &Shapes::votes, spelling("without spans", &PlainShapes::votes)),
        row(
            "weighted_picks", "weighted sums of chosen values", {4000, 200},
            [](int rows, int length) {
                const Pattern graph = sparse_pattern(rows, length, rows);
                return Inputs(graph.starts, graph.columns, noise(graph.entries()), noise(rows))
                    .to(Floats(rows));
            },
            loops(weighted_picks), &Shapes::weighted_picks,
            spelling("without unfuse", &PlainShapes::weighted_picks)),
        row(
            "column_energies", "sums of squares down 500 columns", {6000, 500},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(cols)); },
            loops(column_energies), &Shapes::column_energies,
            spelling("without narrow_tables", &PlainShapes::column_energies)),
        row(
            "polygon_areas", "areas of polygons", {40000, 50},
            [](int count, int sides) {
                return Inputs(randomised(Array2D<float2>(count, sides))).to(Floats(count));
            },
            loops(polygon_areas), &Shapes::polygon_areas,
            spelling("without diagonals", &PlainShapes::polygon_areas)),
        row(
            "polynomial_product", "product of polynomials", {4000, 3000},
            [](int n, int m) { return Inputs(noise(n), noise(m)).to(Floats(n + m - 1)); },
            loops(polynomial_product), &Shapes::polynomial_product,
            spelling("without stagger", &PlainShapes::polynomial_product)),
        row(
            "ring_correlation", "correlation round a ring", {4001},
            [](int size) { return Inputs(noise(size), noise(size)).to(Floats(size)); },
            loops(ring_correlation), &Shapes::ring_correlation,
            spelling("without long_windows", &PlainShapes::ring_correlation)),
        row(
            "smaller_ones", "counting smaller values", {6000},
            [](int size) { return Inputs(noise(size)).to(Array<long>(size)); }, loops(smaller_ones),
            &Shapes::smaller_ones, spelling("without counts", &PlainShapes::smaller_ones)),
        row(
            "plane_sums", "sums of 14 x 14 planes", {16384, 14},
            [](int deep, int side) { return Inputs(noise(deep, side, side)).to(Floats(deep)); },
            loops(plane_sums), &Shapes::plane_sums,
            spelling("without nests", &PlainShapes::plane_sums)),
        row(
            "residual_sums", "slope of a least-squares fit", {30000, 100},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(rows), noise(cols)).to(Floats(cols));
            },
            loops(residual_sums), &Shapes::residual_sums,
            spelling("without abreast", &PlainShapes::residual_sums)),
        row(
            "fold_periods", "adding up a signal's periods", {1000, 3000},
            [](int count, int period) {
                return Inputs(noise(count * period), period).to(Floats(period));
            },
            loops(fold_periods), &Shapes::fold_periods,
            spelling("without run_time_steps", &PlainShapes::fold_periods)),
        row(
            "descriptor_distances", "distances between rows of bytes", {20000, 512},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<Byte>(rows, cols), 0, 256),
                              randomised(Bytes(cols), 0, 256))
                    .to(Ints(rows));
            },
            loops(descriptor_distances), &Shapes::descriptor_distances,
            spelling("without distances", &PlainShapes::descriptor_distances)),
        row(
            "chosen_powers", "powers of chosen values", {3000, 20001},
            [](int size, int count) {
                return Inputs(randomised(Floats(size), 0.9, 1.1), indices(count, size), 12)
                    .to(Floats(12 * count));
            },
            loops(chosen_powers), &Shapes::chosen_powers,
            spelling("without lift", &PlainShapes::chosen_powers)),
        row(
            "sum_words", "a checksum by a moving pointer", {4000, 1500},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols)).to(Array<unsigned>(rows));
            },
            loops(sum_words), &Shapes::sum_words,
            spelling("without plain_loops", &PlainShapes::sum_words)),
    });

} // namespace
} // namespace everyday::loop_shapes
