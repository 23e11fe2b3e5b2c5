// For the tests of products. Whole numbers below 100 keep every sum exact.
#pragma once

#include <Bacon/Array.hh>

namespace examples {

inline Bacon::Array2D<float> random_matrix(int rows, int cols) {
    Bacon::Array2D<float> matrix(rows, cols);
    matrix.fill_random();
    return matrix;
}

inline Bacon::Array2D<float> serial_product(const Bacon::Array2D<float>& left,
                                            const Bacon::Array2D<float>& right) {
    Bacon::Array2D<float> product(left.rows(), right.cols());
    for (int row = 0; row < left.rows(); ++row)
        for (int k = 0; k < left.cols(); ++k)
            for (int col = 0; col < right.cols(); ++col)
                product.set(row, col, product.get(row, col) + left.get(row, k) * right.get(k, col));
    return product;
}

} // namespace examples
