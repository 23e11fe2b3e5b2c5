// OpenCL's scalar and vector types, laid out as a device lays them out.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <type_traits>
#include <utility>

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

template <class T>
using Undeduced = typename Components<T>::Scalar;

// At -O2, GCC leaves a loop over components rolled and its vector in memory. So each operation is
// spelt out for every index, and inlined however long that makes it.
#define BACON_INLINE [[gnu::always_inline]] inline

// Here a host's own call with a vector, as of its `component`, does not find them.
namespace each {

template <int N>
using Places = std::make_integer_sequence<int, N>;

/// A scalar stands for a vector that has it in every place.
template <int index, class T>
BACON_INLINE T component(const T& scalar) {
    return scalar;
}

template <int index, class T, int N>
BACON_INLINE T component(const Vector<T, N>& vector) {
    return vector[index];
}

template <class T, int N, int... index>
BACON_INLINE Vector<T, N> negate(const Vector<T, N>& a, std::integer_sequence<int, index...>) {
    return {static_cast<T>(-a[index])...};
}

template <class T, int N, int... index>
BACON_INLINE bool is_equal(const Vector<T, N>& a, const Vector<T, N>& b,
                           std::integer_sequence<int, index...>) {
    return ((a[index] == b[index]) && ...);
}

} // namespace each

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACON_OPERATOR(op, assign, name)                                                           \
    namespace each {                                                                               \
    template <class T, class Left, class Right, int... index>                                      \
    BACON_INLINE Vector<T, sizeof...(index)> name(const Left& a, const Right& b,                   \
                                                  std::integer_sequence<int, index...>) {          \
        return {static_cast<T>(each::component<index>(a) op each::component<index>(b))...};        \
    }                                                                                              \
    }                                                                                              \
    template <class T, int N>                                                                      \
    BACON_INLINE Vector<T, N> operator op(const Vector<T, N>& a, const Vector<T, N>& b) {          \
        return each::name<T>(a, b, each::Places<N>());                                             \
    }                                                                                              \
    template <class T, int N>                                                                      \
    BACON_INLINE Vector<T, N> operator op(const Vector<T, N>& a, Undeduced<T> b) {                 \
        return each::name<T>(a, b, each::Places<N>());                                             \
    }                                                                                              \
    template <class T, int N>                                                                      \
    BACON_INLINE Vector<T, N> operator op(Undeduced<T> a, const Vector<T, N>& b) {                 \
        return each::name<T>(a, b, each::Places<N>());                                             \
    }                                                                                              \
    template <class T, int N, class Operand = Vector<T, N>>                                        \
    BACON_INLINE Vector<T, N>& operator assign(Vector<T, N>& a, const Operand& b) {                \
        return a = a op b;                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
BACON_OPERATOR(+, +=, add)
BACON_OPERATOR(-, -=, subtract)
BACON_OPERATOR(*, *=, multiply)
BACON_OPERATOR(/, /=, divide)
BACON_OPERATOR(%, %=, remainder)
#undef BACON_OPERATOR

template <class T, int N>
BACON_INLINE Vector<T, N> operator+(const Vector<T, N>& a) {
    return a;
}

template <class T, int N>
BACON_INLINE Vector<T, N> operator-(const Vector<T, N>& a) {
    return each::negate(a, each::Places<N>());
}

template <class T, int N>
BACON_INLINE bool operator==(const Vector<T, N>& a, const Vector<T, N>& b) {
    return each::is_equal(a, b, each::Places<N>());
}

template <class T, int N>
BACON_INLINE bool operator!=(const Vector<T, N>& a, const Vector<T, N>& b) {
    return !(a == b);
}
#undef BACON_INLINE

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
