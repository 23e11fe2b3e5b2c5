// What the host passes for a kernel's `mat2`, `mat3` and `mat4`. `m[i]` is a column.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <cmath>

// Generated headers define the library's structs, unless these say that it is done.
#define BACON_TYPE_mat2
#define BACON_TYPE_mat3
#define BACON_TYPE_mat4

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

template <int n>
struct Matrix {
    using Column = Vector<float, n>;
    Column columns[n] = {};

    Matrix() = default;
    explicit Matrix(float diagonal) {
        for (int i = 0; i < n; ++i) columns[i][i] = diagonal;
    }
    Matrix(const Column (&given)[n]) {
        for (int i = 0; i < n; ++i) columns[i] = given[i];
    }
    template <int order = n, std::enable_if_t<order == 2, int> = 0>
    Matrix(Column a, Column b) : columns{a, b} {}
    template <int order = n, std::enable_if_t<order == 3, int> = 0>
    Matrix(Column a, Column b, Column c) : columns{a, b, c} {}
    template <int order = n, std::enable_if_t<order == 4, int> = 0>
    Matrix(Column a, Column b, Column c, Column d) : columns{a, b, c, d} {}
    /// Column by column.
    template <class... S,
              std::enable_if_t<sizeof...(S) == n * n && (std::is_arithmetic_v<S> && ...), int> = 0>
    Matrix(S... numbers) {
        int i = 0;
        for (const float number : {static_cast<float>(numbers)...}) {
            columns[i / n][i % n] = number;
            ++i;
        }
    }

    Column& operator[](int column) { return columns[column]; }
    const Column& operator[](int column) const { return columns[column]; }

    friend Column operator*(const Matrix& m, const Column& column) {
        Column sum = m[0] * column[0];
        for (int i = 1; i < n; ++i) sum += m[i] * column[i];
        return sum;
    }
    friend Matrix operator*(const Matrix& a, Matrix b) {
        for (Column& column : b.columns) column = a * column;
        return b;
    }
    Matrix& operator*=(const Matrix& other) { return *this = *this * other; }

    friend bool operator==(const Matrix& a, const Matrix& b) {
        for (int i = 0; i < n; ++i)
            if (a[i] != b[i]) return false;
        return true;
    }
    friend bool operator!=(const Matrix& a, const Matrix& b) { return !(a == b); }
};

template <int n>
struct Description<Matrix<n>> {
    static TypeInfo make() {
        return structure<Matrix<n>>(("mat" + std::to_string(n)).c_str(),
                                    {field<&Matrix<n>::columns>("columns")});
    }
};

} // namespace detail

using mat2 = detail::Matrix<2>;
using mat3 = detail::Matrix<3>;
using mat4 = detail::Matrix<4>;

[[nodiscard]] inline mat4 translation(float3 offset) {
    mat4 m(1);
    m[3] = {offset.x, offset.y, offset.z, 1};
    return m;
}

[[nodiscard]] inline mat4 scaling(float3 factors) {
    mat4 m(1);
    for (int i = 0; i < 3; ++i) m[i][i] = factors[i];
    return m;
}

[[nodiscard]] inline mat4 scaling(float factor) { return scaling(float3{factor, factor, factor}); }

/// Anticlockwise, seen from the tip of `axis`, which may have any length.
[[nodiscard]] inline mat4 rotation(float3 axis, float radians) {
    const float length = std::hypot(axis.x, axis.y, axis.z);
    const float3 unit = length > 0 ? axis / length : axis;
    const float sine = std::sin(radians), cosine = std::cos(radians);
    mat4 m(1);
    for (int i = 0; i < 3; ++i) {
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        const float along = (1 - cosine) * unit[i];
        m[i][i] = along * unit[i] + cosine;
        m[i][next] = along * unit[next] + sine * unit[last];
        m[i][last] = along * unit[last] - sine * unit[next];
    }
    return m;
}

} // namespace BACON_ABI
} // namespace Bacon
