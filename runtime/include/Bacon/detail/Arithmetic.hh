// The compiler's operations on scalars, for generated host code. Each is defined for all inputs.
#pragma once

#include <Bacon/detail/Half.hh>

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::host {

/// The type in which sums and products of `T` wrap, rather than overflow.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T, std::uint64_t>;

// clang-format off
template <class T> T add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T> T subtract(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> T multiply(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
template <class T> T negate(T a) { return T(-Wrapping<T>(a)); }
template <class T> T bit_and(T a, T b) { return T(a & b); }
template <class T> T bit_or(T a, T b) { return T(a | b); }
template <class T> T bit_xor(T a, T b) { return T(a ^ b); }
template <class T> T bit_not(T a) { return T(~a); }
inline bool bit_not(bool a) { return !a; }
template <class T> T shift_left(T a, T b) { return T(Wrapping<T>(a) << (b & (8 * sizeof(T) - 1))); }
template <class T> T shift_right(T a, T b) { return T(a >> (b & (8 * sizeof(T) - 1))); }
template <class T> T minimum(T a, T b) { return b < a ? b : a; }
template <class T> T maximum(T a, T b) { return a < b ? b : a; }
template <class T> bool equal(T a, T b) { return a == b; }
template <class T> bool not_equal(T a, T b) { return a != b; }
template <class T> bool less(T a, T b) { return a < b; }
template <class T> bool less_equal(T a, T b) { return a <= b; }
template <class T> bool in_range(T a, T b) { return Wrapping<T>(a) < Wrapping<T>(b); }
inline float from_half(std::uint16_t bits) { return Half::from_bits(bits); }
inline std::uint16_t to_half(float a) { return Half(a).bits(); }
// clang-format on

template <class T>
T divide(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        if (b == 0) return 0;
        if (std::is_signed_v<T> && b == T(-1)) return negate(a);
    }
    return T(a / b);
}

template <class T>
T remainder(T a, T b) {
    return b == 0 ? T(0) : subtract(a, multiply(divide(a, b), b));
}

template <class To, class From>
To convert(From x) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                  !std::is_same_v<To, bool>) {
        using Limits = std::numeric_limits<To>;
        if (not_equal(x, x)) return 0;
        if (x <= From(Limits::min())) return Limits::min();
        if (x >= From(Limits::max())) return Limits::max();
    }
    return static_cast<To>(x);
}

template <class To, class From>
To reinterpret(From x) {
    static_assert(sizeof(To) == sizeof(From));
    To same;
    std::memcpy(&same, &x, sizeof same);
    return same;
}

} // namespace detail::host
} // namespace BACON_ABI
} // namespace Bacon
