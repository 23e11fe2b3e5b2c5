// The kernel's own code, compiled as C++.
#pragma once

#include <Bacon/Array.hh>

#include <cmath>

namespace serial {

using Bacon::uchar;
using Bacon::uchar3;
using std::sqrt;

#include "FirstRays.bch"

inline Bacon::Array2D<uchar3> render(int step, int rows, int cols) {
    Bacon::Array2D<uchar3> picture(rows, cols);
    uchar3* next = picture.ptr();
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) *next++ = pixel(Step(step), row, col, rows, cols);
    return picture;
}

} // namespace serial
