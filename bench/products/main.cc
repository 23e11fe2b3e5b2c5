#include "gen/BlockedProduct.hh"
#include "products/contests.hh"

#include <tuple>

// The little of cblas.h that is needed, so that this file can be checked without OpenBLAS.
template <class T>
using Gemm = void(int order, int left_form, int right_form, int m, int n, int k, T alpha,
                  const T* left, int left_stride, const T* right, int right_stride, T beta,
                  T* product, int product_stride);
extern "C" Gemm<float> cblas_sgemm;
extern "C" Gemm<double> cblas_dgemm;
extern "C" char* openblas_get_corename();

namespace bench {
namespace {

struct OpenBlas {
    static std::string note() {
        return std::string("OpenBLAS ran its ") + openblas_get_corename() + " kernels.";
    }

    template <class T>
    static void multiply(Transposed transposed, const Bacon::Array2D<T>& left,
                         const Bacon::Array2D<T>& right, Bacon::Array2D<T>& product) {
        enum { row_major = 101, as_given = 111, flipped = 112 };
        const auto form = [&](Transposed side) { return transposed == side ? flipped : as_given; };
        const int n = left.rows();
        const auto gemm = std::get<Gemm<T>*>(std::tuple(&cblas_sgemm, &cblas_dgemm));
        gemm(row_major, form(Transposed::left), form(Transposed::right), n, n, n, 1, left.ptr(), n,
             right.ptr(), n, 0, product.ptr(), n);
    }

    // On one thread, since OpenBLAS's own are still spinning on the other cores.
    static void add_bias_and_clamp(const Bacon::Array<float>& bias,
                                   Bacon::Array2D<float>& outputs) {
        const float* offsets = bias.ptr();
        const int n = outputs.cols();
        for (float *row = outputs.begin(), *end = outputs.end(); row != end; row += n)
#pragma omp simd
            for (int col = 0; col < n; ++col) {
                const float sum = row[col] + offsets[col];
                const float positive = sum > 0 ? sum : 0;
                row[col] = positive < 6 ? positive : 6;
            }
    }
};

} // namespace

void workload(const Arguments& arguments) {
    if (arguments.word(0) != "blocked") return product_workload(OpenBlas{}, arguments);
    BlockedProduct kernels;
    product_contest<float>(
        arguments.number(1), OpenBlas::note(),
        [&](auto& a, auto& b) { return kernels.multiply(a, b, 16); },
        [](auto&... operands) { OpenBlas::multiply(Transposed::neither, operands...); });
}

} // namespace bench
