#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutAlgebra.hh"

namespace everyday::held_out_algebra {
namespace {

using namespace blas;
using Kernels = HeldOutAlgebra;

void product_by_transpose(int rows, int inner, int cols, In<float> a, In<float> b, Out<float> c) {
    cblas_sgemm(row_major, as_given, transposed, rows, cols, inner, 1, a, inner, b, inner, 0, c,
                cols);
}

void batched_matrix_vector(int count, int rows, int cols, In<float> a, In<float> v,
                           Out<float> result) {
#pragma omp parallel for
    for (int n = 0; n < count; ++n)
        for (int row = 0; row < rows; ++row) {
            float total = 0;
            for (int k = 0; k < cols; ++k)
                total += a[(n * rows + row) * cols + k] * v[n * cols + k];
            result[n * rows + row] = total;
        }
}

void triangular_vector(int n, In<float> a, In<float> v, Out<float> result) {
    std::copy_n(v, n, result);
    cblas_strmv(row_major, lower, as_given, stored_diagonal, n, a, n, result, 1);
}

void symmetric_vector(int n, In<float> a, In<float> v, Out<float> result) {
    cblas_ssymv(row_major, lower, n, 1, a, n, v, 1, 0, result, 1);
}

void rank_one_update(int rows, int cols, float scale, In<float> x, In<float> y, Out<float> a) {
    cblas_sger(row_major, rows, cols, scale, x, 1, y, 1, a, cols);
}

void double_update(int n, In<double> a, In<double> b, Out<double> c) {
    cblas_dgemm(row_major, as_given, as_given, n, n, n, 2, a, n, b, n, 0.5, c, n);
}

void kronecker(int m, int n, In<float> a, In<float> b, Out<float> c) {
#pragma omp parallel for
    for (int i = 0; i < m; ++i)
        for (int k = 0; k < n; ++k)
            for (int j = 0; j < m; ++j)
                for (int l = 0; l < n; ++l)
                    c[((i * n + k) * m + j) * n + l] = a[i * m + j] * b[k * n + l];
}

auto square_and_vector(int n) { return Inputs(noise(n, n), noise(n)).to(Floats(n)); }

auto double_squares(int n) {
    const auto square = [n] { return randomised(Array2D<double>(n, n)); };
    return Inputs(square(), square()).to(square());
}

const Family family(
    "algebra", Part::held_out,
    {
        row(
            "product_by_transpose", "matrix times a transpose", {300, 777, 250},
            [](int rows, int inner, int cols) {
                return Inputs(noise(rows, inner), noise(cols, inner)).to(Floats(rows * cols));
            },
            open_blas(product_by_transpose), &Kernels::product_by_transpose),
        row(
            "batched_matrix_vector", "batch of matrices times vectors", {3000, 30, 48},
            [](int count, int rows, int cols) {
                return Inputs(noise(count, rows, cols), noise(count, cols))
                    .to(Floats(count * rows));
            },
            loops(batched_matrix_vector), &Kernels::batched_matrix_vector),
        row("triangular_vector", "lower triangle times vector", {3000}, square_and_vector,
            open_blas(triangular_vector), &Kernels::triangular_vector),
        row("symmetric_vector", "symmetric matrix times vector", {2501}, square_and_vector,
            open_blas(symmetric_vector), &Kernels::symmetric_vector),
        row(
            "rank_one_update", "rank-one update", {2000, 1999},
            [](int rows, int cols) {
                return Inputs(0.25F, noise(rows), noise(cols)).to(noise(rows, cols));
            },
            open_blas(rank_one_update), &Kernels::rank_one_update),
        row("double_update", "C = 2 A B + C / 2, in doubles", {384}, double_squares,
            open_blas(double_update), &Kernels::double_update)
            .within({1e-12, 1e-12}),
        row(
            "kronecker", "Kronecker product", {70, 24},
            [](int m, int n) { return Inputs(noise(m, m), noise(n, n)).to(Floats(m * m * n * n)); },
            loops(kronecker), &Kernels::kronecker),
    });

} // namespace
} // namespace everyday::held_out_algebra
