#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutAlgebra.hh"

#include <vector>

// These are not in blas.hh, where they would tell what is held out.
namespace everyday::blas {
extern "C" {
void cblas_cgemm(Order, Form, Form, int rows, int cols, int inner, const float2* alpha,
                 const float2* left, int left_stride, const float2* right, int right_stride,
                 const float2* beta, float2* product, int product_stride);
void cblas_dgemv(Order, Form, int rows, int cols, double alpha, const double* matrix, int stride,
                 const double* x, int x_step, double beta, double* y, int y_step);
void dpotrf_(const char* half, const int* size, double* matrix, const int* stride, int* status);
}
} // namespace everyday::blas

namespace everyday::held_out_algebra {
namespace {

using namespace blas;
using Kernels = HeldOutAlgebra;

void transpose_times(int rows, int inner, int cols, In<float> a, In<float> b, Out<float> c) {
    cblas_sgemm(row_major, transposed, as_given, rows, cols, inner, 1, a, rows, b, cols, 0, c,
                cols);
}

void complex_matrices(int n, In<float2> a, In<float2> b, Out<float2> c) {
    const float2 one{1, 0}, zero{0, 0};
    cblas_cgemm(row_major, as_given, as_given, n, n, n, &one, a, n, b, n, &zero, c, n);
}

void integer_product(int rows, int inner, int cols, In<short> a, In<short> b, Out<int> c) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        int* out = c + row * cols;
        std::fill_n(out, cols, 0);
        for (int k = 0; k < inner; ++k)
            for (int col = 0; col < cols; ++col) out[col] += a[row * inner + k] * b[k * cols + col];
    }
}

void residual(int rows, int cols, In<double> a, In<double> x, In<double> b, Out<double> rest) {
    std::copy_n(b, rows, rest);
    cblas_dgemv(row_major, as_given, rows, cols, -1, a, cols, x, 1, 1, rest, 1);
}

// LAPACK goes by columns, so its upper half is our lower one.
void cholesky(int n, In<double> a, Out<double> factor) {
    for (int row = 0; row < n; ++row) std::copy_n(a + row * n, row + 1, factor + row * n);
    int status = 0;
    dpotrf_("U", &n, factor, &n, &status);
}

void tiny_solves(int count, In<float> systems, Out<float> solutions) {
#pragma omp parallel for
    for (int n = 0; n < count; ++n) {
        float m[6][7];
        for (int i = 0; i < 6; ++i) std::copy_n(systems + (n * 6 + i) * 7, 7, m[i]);
#pragma GCC unroll 6
        for (int k = 0; k < 6; ++k) {
            int pivot = k;
            float largest = std::abs(m[k][k]);
            for (int i = k + 1; i < 6; ++i) {
                pivot = std::abs(m[i][k]) > largest ? i : pivot;
                largest = std::max(largest, std::abs(m[i][k]));
            }
            for (int j = k; j < 7; ++j) std::swap(m[k][j], m[pivot][j]);
            for (int i = k + 1; i < 6; ++i) {
                const float factor = m[i][k] / m[k][k];
                for (int j = k + 1; j < 7; ++j) m[i][j] -= factor * m[k][j];
            }
        }
        float* x = solutions + n * 6;
        for (int i = 5; i >= 0; --i) {
            float rest = m[i][6];
            for (int j = i + 1; j < 6; ++j) rest -= m[i][j] * x[j];
            x[i] = rest / m[i][i];
        }
    }
}

void tridiagonal(int count, int n, In<float> below, In<float> diagonal, In<float> above,
                 In<float> b, Out<float> x) {
#pragma omp parallel
    {
        std::vector<float> ratios(n);
#pragma omp for
        for (int system = 0; system < count; ++system) {
            const int first = system * n;
            float ratio = 0, value = 0;
            for (int i = first; i < first + n; ++i) {
                const float pivot = diagonal[i] - below[i] * ratio;
                ratios[i - first] = ratio = above[i] / pivot;
                x[i] = value = (b[i] - below[i] * value) / pivot;
            }
            for (int i = n - 2; i >= 0; --i)
                x[first + i] = value = x[first + i] - ratios[i] * value;
        }
    }
}

void project_points(int count, In<float> matrix, In<float> points, Out<float> result) {
    float m[16];
    std::copy_n(matrix, 16, m);
#pragma omp parallel for firstprivate(m)
    for (int n = 0; n < count; ++n) {
        const float x = points[3 * n], y = points[3 * n + 1], z = points[3 * n + 2];
        const float scale = 1 / (m[12] * x + m[13] * y + m[14] * z + m[15]);
        for (int i = 0; i < 3; ++i)
            result[3 * n + i] =
                (m[4 * i] * x + m[4 * i + 1] * y + m[4 * i + 2] * z + m[4 * i + 3]) * scale;
    }
}

// Here and in mode_product, OpenBLAS does each small product on the thread that calls it.
void quadratic_forms(int count, int n, In<float> a, In<float> vectors, Out<float> result) {
    constexpr int block = 128;
#pragma omp parallel
    {
        std::vector<float> moved(block * n);
#pragma omp for
        for (int start = 0; start < count; start += block) {
            const int rows = std::min(block, count - start);
            const float* v = vectors + start * n;
            cblas_sgemm(row_major, as_given, as_given, rows, n, n, 1, v, n, a, n, 0, moved.data(),
                        n);
            for (int row = 0; row < rows; ++row) {
                float total = 0;
                for (int k = 0; k < n; ++k) total += moved[row * n + k] * v[row * n + k];
                result[start + row] = total;
            }
        }
    }
}

void mode_product(int deep, int rows, int inner, int cols, In<float> matrix, In<float> tensor,
                  Out<float> result) {
#pragma omp parallel for
    for (int z = 0; z < deep; ++z)
        cblas_sgemm(row_major, as_given, as_given, rows, cols, inner, 1, matrix, inner,
                    tensor + z * inner * cols, cols, 0, result + z * rows * cols, cols);
}

void infinity_norm(int rows, int cols, In<double> a, Out<double> result) {
    double norm = 0;
#pragma omp parallel for reduction(max : norm)
    for (int row = 0; row < rows; ++row) {
        double total = 0;
        for (int col = 0; col < cols; ++col) total += std::abs(a[row * cols + col]);
        norm = std::max(norm, total);
    }
    *result = norm;
}

void householder(int rows, int cols, In<float> v, Out<float> a) {
    std::vector<float> along(cols);
    cblas_sgemv(row_major, transposed, rows, cols, 1, a, cols, v, 1, 0, along.data(), 1);
    cblas_sger(row_major, rows, cols, -2, v, 1, along.data(), 1, a, cols);
}

auto complex_squares(int n) {
    const auto square = [n] { return randomised(Array2D<float2>(n, n)); };
    return Inputs(square(), square()).to(Array<float2>(n * n));
}

auto short_factors(int rows, int inner, int cols) {
    return Inputs(randomised(Array2D<short>(rows, inner), -1000, 1000),
                  randomised(Array2D<short>(inner, cols), -1000, 1000))
        .to(Ints(rows * cols));
}

auto tall_system(int rows, int cols) {
    return Inputs(randomised(Array2D<double>(rows, cols)), randomised(Array<double>(cols)),
                  randomised(Array<double>(rows)))
        .to(Array<double>(rows));
}

// Only the lower half is read.
auto positive_definite(int n) {
    Array2D<double> a = randomised(Array2D<double>(n, n));
    for (int i = 0; i < n; ++i) a.set(i, i, n);
    return Inputs(a).to(Array<double>(n * n));
}

// Each has a heavy diagonal, moved round by some columns.
auto systems_to_pivot(int count) {
    Array3D<float> systems = noise(count, 6, 7);
    for (int n = 0; n < count; ++n) {
        const int shift = random_in(0, 6);
        for (int i = 0; i < 6; ++i) systems.set(n, i, (i + shift) % 6, random_in(6, 8));
    }
    return Inputs(systems).to(Floats(count * 6));
}

auto three_diagonals(int count, int n) {
    return Inputs(noise(count, n), randomised(Array2D<float>(count, n), 3, 4), noise(count, n),
                  noise(count, n))
        .to(Floats(count * n));
}

auto points_in_view(int count) {
    Array2D<float> matrix = noise(4, 4);
    matrix.set(3, 3, 5);
    return Inputs(matrix, noise(count, 3)).to(Floats(count * 3));
}

auto normal_and_matrix(int rows, int cols) {
    Floats v = noise(rows);
    float squares = 0;
    for (const float element : v) squares += element * element;
    for (float& element : v) element /= std::sqrt(squares);
    return Inputs(v).to(noise(rows, cols));
}

const Family family(
    "algebra", Part::held_out,
    {
        row(
            "transpose_times", "transpose times a matrix", {130, 2000, 257},
            [](int rows, int inner, int cols) {
                return Inputs(noise(inner, rows), noise(inner, cols)).to(Floats(rows * cols));
            },
            open_blas(transpose_times), &Kernels::transpose_times),
        row("complex_matrices", "product of complex matrices", {320}, complex_squares,
            open_blas(complex_matrices), &Kernels::complex_matrices),
        row("integer_product", "product of 16-bit matrices", {300, 256, 333}, short_factors,
            loops(integer_product), &Kernels::integer_product),
        row("residual", "b - A x for a tall A, in doubles", {60000, 75}, tall_system,
            open_blas(residual), &Kernels::residual)
            .within({1e-12, 1e-12}),
        row("cholesky", "Cholesky factor, in doubles", {500}, positive_definite,
            open_blas(cholesky), &Kernels::cholesky)
            .within({1e-12, 1e-12}),
        row("tiny_solves", "6 x 6 systems, with pivoting", {20000}, systems_to_pivot,
            loops(tiny_solves), &Kernels::tiny_solves),
        row("tridiagonal", "batch of tridiagonal systems", {2000, 201}, three_diagonals,
            loops(tridiagonal), &Kernels::tridiagonal),
        row("project_points", "points through a 4 x 4 matrix", {2500000}, points_in_view,
            loops(project_points), &Kernels::project_points),
        row(
            "quadratic_forms", "quadratic form of each vector", {100000, 24},
            [](int count, int n) { return Inputs(noise(n, n), noise(count, n)).to(Floats(count)); },
            open_blas(quadratic_forms), &Kernels::quadratic_forms,
            spelling("one sum", &Kernels::quadratic_forms_in_one_sum),
            spelling("slices and 2D @reduce", &Kernels::quadratic_forms_by_slices)),
        row(
            "mode_product", "matrix along a tensor's middle axis", {1000, 17, 50, 70},
            [](int deep, int rows, int inner, int cols) {
                return Inputs(noise(rows, inner), noise(deep, inner, cols))
                    .to(Floats(deep * rows * cols));
            },
            open_blas(mode_product), &Kernels::mode_product),
        row(
            "infinity_norm", "infinity norm, in doubles", {2000, 2000},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<double>(rows, cols))).to(Array<double>(1));
            },
            loops(infinity_norm), &Kernels::infinity_norm)
            .within({1e-12, 1e-12}),
        row("householder", "Householder reflection, in place", {5001, 1500}, normal_and_matrix,
            open_blas(householder), &Kernels::householder),
    });

} // namespace
} // namespace everyday::held_out_algebra
