#include "everyday/driver/table.hh"
#include "gen/HeldOutSparse.hh"

namespace everyday::held_out_sparse {
namespace {

using Kernels = HeldOutSparse;

void sampled_product(int rows, int width, In<int> starts, In<int> columns, In<float> a, In<float> b,
                     Out<float> values) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
            float total = 0;
            for (int k = 0; k < width; ++k)
                total += a[row * width + k] * b[columns[entry] * width + k];
            values[entry] = total;
        }
}

void block_rows(int rows, int, In<int> starts, In<int> columns, In<double> blocks, In<double> v,
                Out<double> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        double totals[3] = {};
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
            for (int i = 0; i < 3; ++i)
                for (int j = 0; j < 3; ++j)
                    totals[i] += blocks[entry * 9 + i * 3 + j] * v[columns[entry] * 3 + j];
        std::copy_n(totals, 3, result + row * 3);
    }
}

void unit_rows(int rows, int, In<int> starts, In<float> values, Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const int first = starts[row], end = starts[row + 1];
        float squares = 0;
        for (int k = first; k < end; ++k) squares += values[k] * values[k];
        const float scale = 1 / std::sqrt(squares);
        for (int k = first; k < end; ++k) result[k] = values[k] * scale;
    }
}

auto pattern_and_factors(int rows, int width) {
    const Pattern pattern = sparse_pattern(rows, 15, rows);
    return Inputs(pattern.starts, pattern.columns, noise(rows, width), noise(rows, width))
        .to(Floats(pattern.entries()));
}

auto blocks_and_vector(int rows, int mean_length) {
    const Pattern pattern = sparse_pattern(rows, mean_length, 700);
    return Inputs(pattern.starts, pattern.columns,
                  randomised(Array3D<double>(pattern.entries(), 3, 3)),
                  randomised(Array2D<double>(rows, 3)))
        .to(Array<double>(rows * 3));
}

auto weights_of_words(int rows, int mean_length) {
    const Pattern pattern = sparse_pattern(rows, mean_length, rows);
    return Inputs(pattern.starts, randomised(Floats(pattern.entries()), 0.1, 5))
        .to(Floats(pattern.entries()));
}

const Family
    family("sparse", Part::held_out,
           {
               row("sampled_product", "entries of a product that a pattern names", {10000, 64},
                   pattern_and_factors, loops(sampled_product), &Kernels::sampled_product,
                   spelling("slices and a helper", &Kernels::sampled_product_by_slices),
                   spelling("@reduce on the element", &Kernels::sampled_product_by_reduce)),
               row("block_rows", "CSR of 3 x 3 blocks times vector, in doubles", {20000, 14},
                   blocks_and_vector, loops(block_rows), &Kernels::block_rows)
                   .within({1e-12, 1e-12}),
               row("unit_rows", "normalising the rows of a CSR matrix", {50000, 60},
                   weights_of_words, loops(unit_rows), &Kernels::unit_rows),
           });

} // namespace
} // namespace everyday::held_out_sparse
