#include "scene/affine.hh"

#include "io/problem.hh"

#include <cfloat>

namespace Bacon::inline BACON_ABI::detail {

Affine Affine::of(const mat4& matrix) {
    const Affine affine{{in_doubles(matrix[0]), in_doubles(matrix[1]), in_doubles(matrix[2])},
                        in_doubles(matrix[3])};
    if (!affine.fits_floats()) throw Problem{"the transform is not finite"};
    for (int i = 0; i < 4; ++i) {
        // An inverse that was found in floats has a little noise there.
        if (!(std::abs(matrix[i].w - (i == 3 ? 1.0F : 0.0F)) < 1e-5F))
            throw Problem{"the transform is not affine: its last row must be 0 0 0 1"};
    }
    return affine;
}

Affine Affine::operator*(const Affine& first) const {
    return {{of_vector(first.columns[0]), of_vector(first.columns[1]), of_vector(first.columns[2])},
            of_point(first.origin)};
}

Bounds Affine::of_box(const Bounds& box) const {
    double3 low = origin, high = origin;
    for (int i = 0; i < 3; ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            const double one = columns[i][axis] * box.low[i],
                         other = columns[i][axis] * box.high[i];
            low[axis] += std::min(one, other);
            high[axis] += std::max(one, other);
        }
    }
    return {point_of(in_floats(low)), point_of(in_floats(high))};
}

double Affine::determinant() const { return dot(columns[0], cofactors(0)); }

double3 Affine::cofactors(int row) const {
    return cross(columns[(row + 1) % 3], columns[(row + 2) % 3]);
}

bool Affine::fits_floats() const {
    return length(columns[0]) + length(columns[1]) + length(columns[2]) + length(origin) < FLT_MAX;
}

bool Affine::leaves_area() const {
    return length(cofactors(0)) + length(cofactors(1)) + length(cofactors(2)) > 0;
}

bool Affine::is_well_invertible() const {
    constexpr double worst_condition = 3e4, largest_inverse = 1e12;
    double size = 0, inverse_size = 0;
    for (int i = 0; i < 3; ++i) {
        size += length(columns[i]);
        inverse_size += length(cofactors(i)) / std::abs(determinant());
    }
    return size * inverse_size < worst_condition && inverse_size < largest_inverse &&
           size < largest_inverse;
}

} // namespace Bacon::inline BACON_ABI::detail
