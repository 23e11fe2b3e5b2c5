#include "gen/Algebra.hh"
#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"

namespace everyday::algebra {
namespace {

using namespace blas;

void product(int rows, int inner, int cols, In<float> a, In<float> b, Out<float> c) {
    cblas_sgemm(row_major, as_given, as_given, rows, cols, inner, 1, a, inner, b, cols, 0, c, cols);
}

void matrix_vector(int rows, int cols, In<float> a, In<float> v, Out<float> result) {
    cblas_sgemv(row_major, as_given, rows, cols, 1, a, cols, v, 1, 0, result, 1);
}

void vector_matrix(int rows, int cols, In<float> v, In<float> a, Out<float> result) {
    cblas_sgemv(row_major, transposed, rows, cols, 1, a, cols, v, 1, 0, result, 1);
}

// OpenBLAS does a product this small on the thread that calls it.
void batched_product(int count, int n, In<float> a, In<float> b, Out<float> c) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) product(n, n, n, a + i * n * n, b + i * n * n, c + i * n * n);
}

void tiny_products(int count, In<float> a, In<float> b, Out<float> c) {
#pragma omp parallel for
    for (int m = 0; m < count; ++m)
        for (int i = 0; i < 4; ++i)
#pragma omp simd
            for (int j = 0; j < 4; ++j) {
                float total = 0;
                for (int k = 0; k < 4; ++k) total += a[m * 16 + i * 4 + k] * b[m * 16 + k * 4 + j];
                c[m * 16 + i * 4 + j] = total;
            }
}

template <Trmm routine>
void with_triangle(int n, int cols, In<float> triangle, In<float> b, Out<float> result) {
    std::copy_n(b, n * cols, result);
    routine(row_major, on_the_left, lower, as_given, stored_diagonal, n, cols, 1, triangle, n,
            result, cols);
}

void gram(int rows, int cols, In<float> a, Out<float> c) {
    cblas_ssyrk(row_major, lower, transposed, cols, rows, 1, a, cols, 0, c, cols);
}

void row_sums(int rows, int cols, In<float> a, Out<float> sums) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int col = 0; col < cols; ++col) total += a[row * cols + col];
        sums[row] = total;
    }
}

void column_sums(int rows, int cols, In<float> a, Out<float> sums) {
    std::fill_n(sums, cols, 0);
#pragma omp parallel for reduction(+ : sums[:cols])
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) sums[col] += a[row * cols + col];
}

void dot_product(int size, In<float> x, In<float> y, Out<float> total) {
    *total = cblas_sdot(size, x, 1, y, 1);
}

void axpy(int size, float a, In<float> x, Out<float> y) { cblas_saxpy(size, a, x, 1, y, 1); }

void transpose(int rows, int cols, In<float> a, Out<float> t) {
    constexpr int block = 32;
#pragma omp parallel for
    for (int left = 0; left < cols; left += block)
        for (int top = 0; top < rows; top += block)
            for (int col = left; col < std::min(left + block, cols); ++col)
                for (int row = top; row < std::min(top + block, rows); ++row)
                    t[col * rows + row] = a[row * cols + col];
}

void tiny_inverses(int count, In<float> matrices, Out<float> inverses) {
#pragma omp parallel for
    for (int n = 0; n < count; ++n) {
        const auto at = [&](int i, int j) { return matrices[n * 9 + i % 3 * 3 + j % 3]; };
        const auto cofactor = [&](int i, int j) {
            return at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
        };
        const float scale =
            1 / (at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2));
        for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j) inverses[n * 9 + i * 3 + j] = cofactor(j, i) * scale;
    }
}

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

auto factors(int rows, int inner, int cols) {
    return Inputs(noise(rows, inner), noise(inner, cols)).to(Floats(rows * cols));
}

auto matrix_and_vector(int rows, int cols) {
    return Inputs(noise(rows, cols), noise(cols)).to(Floats(rows));
}

auto batches(int count, int n) {
    return Inputs(noise(count, n, n), noise(count, n, n)).to(Floats(count * n * n));
}

// A heavy diagonal keeps these two well conditioned.
auto triangle_and_matrix(int n, int cols) {
    Array2D<float> triangle = noise(n, n);
    for (int i = 0; i < n; ++i) triangle.set(i, i, random_in(20, 30));
    return Inputs(triangle, noise(n, cols)).to(Floats(n * cols));
}

auto invertible_matrices(int count) {
    Array3D<float> matrices = noise(count, 3, 3);
    for (int n = 0; n < count; ++n)
        for (int i = 0; i < 3; ++i) matrices.set(n, i, i, random_in(3, 4));
    return Inputs(matrices).to(Floats(count * 9));
}

auto square_and_vector(int n) { return Inputs(noise(n, n), noise(n)).to(Floats(n)); }

auto double_squares(int n) {
    const auto square = [n] { return randomised(Array2D<double>(n, n)); };
    return Inputs(square(), square()).to(square());
}

const Family family(
    "algebra", Part::tuning,
    {
        row("product", "matrix product", {401, 397, 419}, factors, open_blas(product),
            &Algebra::product, spelling("adding into the element", &Algebra::product_into_element),
            spelling("3D @reduce", &Algebra::product_by_reduce))
            .swept_around({256, 256, 256}),
        row("product_skinny", "skinny product", {30000, 100, 6}, factors, open_blas(product),
            &Algebra::product),
        row("product_flat", "flat product", {5, 1000, 3000}, factors, open_blas(product),
            &Algebra::product),
        row("product_deep", "product with a long inner axis", {24, 50000, 20}, factors,
            open_blas(product), &Algebra::product),
        row("product_shallow", "product with a short inner axis", {1500, 8, 1500}, factors,
            open_blas(product), &Algebra::product),
        row("matrix_vector", "matrix times vector", {2048, 2048}, matrix_and_vector,
            open_blas(matrix_vector), &Algebra::matrix_vector,
            in_order(&Algebra::matrix_vector_in_order),
            spelling("2D @reduce", &Algebra::matrix_vector_by_reduce),
            spelling("pointer to the row", &Algebra::matrix_vector_by_pointer))
            .swept_around({4000, 4000}),
        row(
            "vector_matrix", "vector times matrix", {5003, 3001},
            [](int rows, int cols) {
                return Inputs(noise(rows), noise(rows, cols)).to(Floats(cols));
            },
            open_blas(vector_matrix), &Algebra::vector_matrix,
            spelling("while loop", &Algebra::vector_matrix_by_while),
            spelling("range for", &Algebra::vector_matrix_by_range_for)),
        row("batched_product", "batch of square products", {500, 40}, batches,
            open_blas(batched_product), &Algebra::batched_product),
        row(
            "tiny_products", "4 x 4 products", {100000},
            [](int count) { return batches(count, 4); }, loops(tiny_products),
            &Algebra::tiny_products),
        row("triangular_product", "lower triangle times matrix", {500, 450}, triangle_and_matrix,
            open_blas(with_triangle<cblas_strmm>), &Algebra::triangular_product),
        row(
            "gram", "half of a Gram matrix", {1000, 333},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(cols * cols)); },
            open_blas(gram), &Algebra::gram),
        row(
            "row_sums", "row sums", {10000, 500},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(rows)); },
            loops(row_sums), &Algebra::row_sums, in_order(&Algebra::row_sums_in_order),
            spelling("2D @reduce", &Algebra::row_sums_by_reduce),
            spelling("counting down", &Algebra::row_sums_counting_down)),
        row(
            "column_sums", "column sums", {7001, 750},
            [](int rows, int cols) { return Inputs(noise(rows, cols)).to(Floats(cols)); },
            loops(column_sums), &Algebra::column_sums,
            spelling("2D @reduce", &Algebra::column_sums_by_reduce),
            spelling("striding through .data", &Algebra::column_sums_by_stride))
            .swept_around({4000, 4000}),
        row(
            "dot_product", "dot product", {3000000},
            [](int size) { return Inputs(noise(size), noise(size)).to(Floats(1)); },
            open_blas(dot_product), &Algebra::dot_product),
        row(
            "axpy", "y += a * x", {8000003},
            [](int size) { return Inputs(0.5F, noise(size)).to(noise(size)); }, open_blas(axpy),
            &Algebra::axpy),
        row("transpose", "transpose", {1201, 1500}, grid_to_grid, loops(transpose),
            &Algebra::transpose, spelling("range over the input", &Algebra::transpose_over_input),
            spelling("flat range", &Algebra::transpose_flat)),
        row("tiny_inverses", "3 x 3 inverses", {200000}, invertible_matrices, loops(tiny_inverses),
            &Algebra::tiny_inverses),
        row("triangular_solve", "forward substitution", {200, 2000}, triangle_and_matrix,
            open_blas(with_triangle<cblas_strsm>), &Algebra::triangular_solve),
        row(
            "product_by_transpose", "matrix times a transpose", {300, 777, 250},
            [](int rows, int inner, int cols) {
                return Inputs(noise(rows, inner), noise(cols, inner)).to(Floats(rows * cols));
            },
            open_blas(product_by_transpose), &Algebra::product_by_transpose),
        row(
            "batched_matrix_vector", "batch of matrices times vectors", {3000, 30, 48},
            [](int count, int rows, int cols) {
                return Inputs(noise(count, rows, cols), noise(count, cols))
                    .to(Floats(count * rows));
            },
            loops(batched_matrix_vector), &Algebra::batched_matrix_vector),
        row("triangular_vector", "lower triangle times vector", {3000}, square_and_vector,
            open_blas(triangular_vector), &Algebra::triangular_vector),
        row("symmetric_vector", "symmetric matrix times vector", {2501}, square_and_vector,
            open_blas(symmetric_vector), &Algebra::symmetric_vector),
        row(
            "rank_one_update", "rank-one update", {2000, 1999},
            [](int rows, int cols) {
                return Inputs(0.25F, noise(rows), noise(cols)).to(noise(rows, cols));
            },
            open_blas(rank_one_update), &Algebra::rank_one_update),
        row("double_update", "C = 2 A B + C / 2, in doubles", {384}, double_squares,
            open_blas(double_update), &Algebra::double_update)
            .within({1e-12, 1e-12}),
        row(
            "kronecker", "Kronecker product", {70, 24},
            [](int m, int n) { return Inputs(noise(m, m), noise(n, n)).to(Floats(m * m * n * n)); },
            loops(kronecker), &Algebra::kronecker),
    });

} // namespace
} // namespace everyday::algebra
