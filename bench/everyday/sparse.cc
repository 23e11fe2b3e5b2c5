#include "gen/Sparse.hh"
#include "everyday/driver/table.hh"

namespace everyday::sparse {
namespace {

void csr_vector(int rows, int, In<int> starts, In<int> columns, In<float> values, In<float> v,
                Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) total += values[k] * v[columns[k]];
        result[row] = total;
    }
}

void ell_vector(int rows, int length, In<int> columns, In<float> values, In<float> v,
                Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int k = row * length; k < (row + 1) * length; ++k) total += values[k] * v[columns[k]];
        result[row] = total;
    }
}

void coo_vector(int size, int entries, In<int> rows, In<int> columns, In<float> values, In<float> v,
                Out<float> result) {
    std::fill_n(result, size, 0);
#pragma omp parallel for reduction(+ : result[:size])
    for (int k = 0; k < entries; ++k) result[rows[k]] += values[k] * v[columns[k]];
}

void lower_bounds(int size, int count, In<int> sorted, In<int> wanted, Out<int> places) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i)
        places[i] = std::lower_bound(sorted, sorted + size, wanted[i]) - sorted;
}

void csr_matrix(int rows, int cols, In<int> starts, In<int> columns, In<float> values,
                In<float> dense, Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float* out = result + row * cols;
        std::fill_n(out, cols, 0);
        for (int k = starts[row]; k < starts[row + 1]; ++k)
            for (int col = 0; col < cols; ++col)
                out[col] += values[k] * dense[columns[k] * cols + col];
    }
}

void banded_vector(int count, int size, In<float> bands, In<int> offsets, In<float> v,
                   Out<float> result) {
    constexpr int block = 2048;
#pragma omp parallel for
    for (int start = 0; start < size; start += block) {
        const int end = std::min(start + block, size);
        std::fill(result + start, result + end, 0);
        for (int d = 0; d < count; ++d) {
            const int offset = offsets[d], last = std::min(end, size - offset);
            for (int i = std::max(start, -offset); i < last; ++i)
                result[i] += bands[d * size + i] * v[i + offset];
        }
    }
}

auto csr_and_vector(int rows, int mean_length) {
    const Pattern pattern = sparse_pattern(rows, mean_length, 5000);
    return Inputs(pattern.starts, pattern.columns, noise(pattern.entries()), noise(rows))
        .to(Floats(rows));
}

auto sorted_and_wanted(int size, int count) {
    Ints sorted = indices(size, 10 * size);
    std::sort(sorted.begin(), sorted.end());
    return Inputs(sorted, indices(count, 10 * size)).to(Ints(count));
}

auto csr_and_matrix(int rows, int cols) {
    const Pattern pattern = sparse_pattern(rows, 12, rows);
    return Inputs(pattern.starts, pattern.columns, noise(pattern.entries()), noise(rows, cols))
        .to(Floats(rows * cols));
}

auto bands_and_vector(int count, int size) {
    return Inputs(noise(count, size), randomised(Ints(count), -1000, 1000), noise(size))
        .to(Floats(size));
}

const Family family("sparse", Part::tuning,
                    {
                        row("csr_vector", "CSR matrix times vector", {80000, 16}, csr_and_vector,
                            loops(csr_vector), &Sparse::csr_vector,
                            spelling("counting from zero", &Sparse::csr_vector_by_count),
                            spelling("@reduce on the element", &Sparse::csr_vector_by_reduce)),
                        row(
                            "ell_vector", "ELL matrix times vector", {150000, 7},
                            [](int rows, int length) {
                                return Inputs(randomised(Array2D<int>(rows, length), 0, rows),
                                              noise(rows, length), noise(rows))
                                    .to(Floats(rows));
                            },
                            loops(ell_vector), &Sparse::ell_vector),
                        row(
                            "coo_vector", "unsorted COO matrix times vector", {30000, 1000000},
                            [](int size, int entries) {
                                return Inputs(indices(entries, size), indices(entries, size),
                                              noise(entries), noise(size))
                                    .to(Floats(size));
                            },
                            loops(coo_vector), &Sparse::coo_vector),
                        row("lower_bounds", "binary searches", {100000, 40000}, sorted_and_wanted,
                            loops(lower_bounds), &Sparse::lower_bounds),
                        row("csr_matrix", "CSR matrix times dense matrix", {15000, 48},
                            csr_and_matrix, loops(csr_matrix), &Sparse::csr_matrix),
                        row("banded_vector", "banded matrix times vector", {7, 600001},
                            bands_and_vector, loops(banded_vector), &Sparse::banded_vector),
                    });

} // namespace
} // namespace everyday::sparse
