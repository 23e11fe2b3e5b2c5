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
                    });

} // namespace
} // namespace everyday::sparse
