// Copies between arrays and OpenCV's matrices. Only a host that includes this needs OpenCV.
#pragma once

#include <Bacon/Image.hh>

#include <opencv2/core.hpp>

namespace Bacon {
inline namespace BACON_ABI {

/// The matrix's elements must be as large as `T`. The second argument is ignored.
template <class T>
[[nodiscard]] Array2D<T> mat_to_array2d(const cv::Mat& matrix, int = 1) {
    if (matrix.dims > 2)
        throw Error("the matrix has " + std::to_string(matrix.dims) + " dimensions, not 2");
    Array2D<T> array(matrix.rows, matrix.cols);
    if (matrix.empty()) return array;
    if (matrix.elemSize() != sizeof(T))
        throw Error("the matrix has elements of " + std::to_string(matrix.elemSize()) +
                    " bytes, but the array has elements of " + std::to_string(sizeof(T)));
    matrix.copyTo(cv::Mat(matrix.rows, matrix.cols, matrix.type(), array.ptr()));
    return array;
}

template <class T>
[[nodiscard]] Image2D<T> mat_to_image2d(const cv::Mat& matrix, int = 1) {
    return mat_to_array2d<T>(matrix);
}

namespace detail {

template <class Pixel, class T>
cv::Mat to_matrix(const Array2D<T>& array) {
    cv::Mat matrix(array.rows(), array.cols(), cv::DataType<Pixel>::type);
    auto* pixel = reinterpret_cast<Pixel*>(matrix.data);
    for (const T element : array) *pixel++ = cv::saturate_cast<Pixel>(element);
    return matrix;
}

} // namespace detail

/// A `CV_8UC1`. Other elements than `uchar` are rounded and clamped.
template <class T>
[[nodiscard]] cv::Mat array2d_to_mat(const Array2D<T>& array) {
    return detail::to_matrix<uchar>(array);
}

/// Has the image's own type of element: `CV_8UC1` for `uchar`, `CV_16SC1` for `short`.
template <class T>
[[nodiscard]] cv::Mat image2d_to_mat(const Image2D<T>& image) {
    return detail::to_matrix<T>(image);
}

} // namespace BACON_ABI
} // namespace Bacon
