// Affine transforms, in doubles so that a long chain of them, or an inverse, loses nothing.
#pragma once

#include "mesh/bounds.hh"
#include "mesh/geometry.hh"

#include <Bacon/Matrix.hh>

namespace Bacon::inline BACON_ABI::detail {

struct Affine {
    double3 columns[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double3 origin = {};

    /// Throws a `Problem` if `matrix` is not finite, or not affine.
    [[nodiscard]] static Affine of(const mat4& matrix);

    [[nodiscard]] double3 of_vector(const double3& v) const {
        return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z;
    }
    [[nodiscard]] double3 of_point(const double3& point) const { return of_vector(point) + origin; }
    [[nodiscard]] Affine operator*(const Affine& first) const;
    [[nodiscard]] Bounds of_box(const Bounds& box) const;

    [[nodiscard]] double determinant() const;
    /// That row of the inverse, times the determinant.
    [[nodiscard]] double3 cofactors(int row) const;

    [[nodiscard]] bool fits_floats() const;
    [[nodiscard]] bool leaves_area() const;
    /// Whether rays can be taken through its inverse, in floats.
    [[nodiscard]] bool is_well_invertible() const;
};

} // namespace Bacon::inline BACON_ABI::detail
