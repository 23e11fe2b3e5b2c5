// The little of cblas.h that is needed, so that the peers can be checked without OpenBLAS.
#pragma once

namespace everyday::blas {

enum Order { row_major = 101 };
enum Form { as_given = 111, transposed = 112 };
enum Half { lower = 122 };
enum Diagonal { stored_diagonal = 131 };
enum Place { on_the_left = 141 };

template <class T>
using Gemm = void(Order, Form left_form, Form right_form, int rows, int cols, int inner, T alpha,
                  const T* left, int left_stride, const T* right, int right_stride, T beta,
                  T* product, int product_stride);
using Trmm = void(Order, Place, Half, Form, Diagonal, int rows, int cols, float alpha,
                  const float* triangle, int triangle_stride, float* updated, int updated_stride);

extern "C" {
Gemm<float> cblas_sgemm;
Gemm<double> cblas_dgemm;
Trmm cblas_strmm, cblas_strsm;
void cblas_ssyrk(Order, Half, Form, int size, int inner, float alpha, const float* matrix,
                 int stride, float beta, float* product, int product_stride);
void cblas_sgemv(Order, Form, int rows, int cols, float alpha, const float* matrix, int stride,
                 const float* x, int x_step, float beta, float* y, int y_step);
void cblas_ssymv(Order, Half, int size, float alpha, const float* matrix, int stride,
                 const float* x, int x_step, float beta, float* y, int y_step);
void cblas_strmv(Order, Half, Form, Diagonal, int size, const float* matrix, int stride, float* x,
                 int x_step);
void cblas_sger(Order, int rows, int cols, float alpha, const float* x, int x_step, const float* y,
                int y_step, float* matrix, int stride);
void cblas_saxpy(int size, float alpha, const float* x, int x_step, float* y, int y_step);
float cblas_sdot(int size, const float* x, int x_step, const float* y, int y_step);
}

} // namespace everyday::blas
