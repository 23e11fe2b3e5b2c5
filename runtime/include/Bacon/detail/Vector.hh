// OpenCL's scalar and vector types, laid out as a device lays them out.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <type_traits>

// <CL/cl_platform.h> declares the same types, so the two may be included together.
using cl_char = std::int8_t;
using cl_uchar = std::uint8_t;
using cl_short = std::int16_t;
using cl_ushort = std::uint16_t;
using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_long = std::int64_t;
using cl_ulong = std::uint64_t;
using cl_float = float;
using cl_double = double;

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

template <class T, int N>
struct Vector;

// A base class would need braces of its own in every initialiser, hence the macro.
#define BACON_VECTOR(N, room, ...)                                                                 \
    template <class T>                                                                             \
    struct alignas((room) * sizeof(T)) Vector<T, N> {                                              \
        T __VA_ARGS__;                                                                             \
        T& operator[](int i) { return reinterpret_cast<T*>(this)[i]; }                             \
        const T& operator[](int i) const { return reinterpret_cast<const T*>(this)[i]; }           \
    };
BACON_VECTOR(2, 2, x, y)
BACON_VECTOR(3, 4, x, y, z)
BACON_VECTOR(4, 4, x, y, z, w)
BACON_VECTOR(8, 8, x, y, z, w, s4, s5, s6, s7)
BACON_VECTOR(16, 16, x, y, z, w, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf)
#undef BACON_VECTOR

/// Sees a scalar as a vector of one.
template <class T>
struct Components {
    using Scalar = T;
    static constexpr int count = 1;
    static T& at(T& value, int) { return value; }
};

template <class T, int N>
struct Components<Vector<T, N>> {
    using Scalar = T;
    static constexpr int count = N;
    static T& at(Vector<T, N>& value, int i) { return value[i]; }
};

template <class T, int N>
Vector<T, N> splat(T value) {
    Vector<T, N> result{};
    for (int i = 0; i < N; ++i) result[i] = value;
    return result;
}

template <class T>
using Undeduced = typename Components<T>::Scalar;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACON_OPERATOR(op, assign)                                                                 \
    template <class T, int N>                                                                      \
    Vector<T, N> operator op(Vector<T, N> a, const Vector<T, N>& b) {                              \
        for (int i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op b[i]);                           \
        return a;                                                                                  \
    }                                                                                              \
    template <class T, int N>                                                                      \
    Vector<T, N> operator op(const Vector<T, N>& a, Undeduced<T> b) {                              \
        return a op splat<T, N>(b);                                                                \
    }                                                                                              \
    template <class T, int N>                                                                      \
    Vector<T, N> operator op(Undeduced<T> a, const Vector<T, N>& b) {                              \
        return splat<T, N>(a) op b;                                                                \
    }                                                                                              \
    template <class T, int N, class Operand = Vector<T, N>>                                        \
    Vector<T, N>& operator assign(Vector<T, N>& a, const Operand& b) {                             \
        return a = a op b;                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
BACON_OPERATOR(+, +=)
BACON_OPERATOR(-, -=)
BACON_OPERATOR(*, *=)
BACON_OPERATOR(/, /=)
BACON_OPERATOR(%, %=)
#undef BACON_OPERATOR

template <class T, int N>
Vector<T, N> operator+(const Vector<T, N>& a) {
    return a;
}

template <class T, int N>
Vector<T, N> operator-(Vector<T, N> a) {
    for (int i = 0; i < N; ++i) a[i] = static_cast<T>(-a[i]);
    return a;
}

template <class T, int N>
bool operator==(const Vector<T, N>& a, const Vector<T, N>& b) {
    for (int i = 0; i < N; ++i)
        if (a[i] != b[i]) return false;
    return true;
}

template <class T, int N>
bool operator!=(const Vector<T, N>& a, const Vector<T, N>& b) {
    return !(a == b);
}

} // namespace detail

using uchar = cl_uchar;

#define BACON_VECTORS(name)                                                                        \
    using name##2 = detail::Vector<cl_##name, 2>;                                                  \
    using name##3 = detail::Vector<cl_##name, 3>;                                                  \
    using name##4 = detail::Vector<cl_##name, 4>;                                                  \
    using name##8 = detail::Vector<cl_##name, 8>;                                                  \
    using name##16 = detail::Vector<cl_##name, 16>;
BACON_VECTORS(char)
BACON_VECTORS(uchar)
BACON_VECTORS(short)
BACON_VECTORS(ushort)
BACON_VECTORS(int)
BACON_VECTORS(uint)
BACON_VECTORS(long)
BACON_VECTORS(ulong)
BACON_VECTORS(float)
BACON_VECTORS(double)
#undef BACON_VECTORS

} // namespace BACON_ABI
} // namespace Bacon
