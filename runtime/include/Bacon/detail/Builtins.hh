// OpenCL's built-in functions on scalars, for the code that runs on the host.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::builtin {

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cbrt;
using std::ceil, std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2;
using std::expm1, std::fabs, std::fdim, std::floor, std::fma, std::fmax, std::fmin, std::fmod;
using std::hypot, std::ldexp, std::lgamma, std::log, std::log10, std::log1p, std::log2, std::logb;
using std::nextafter, std::pow, std::remainder, std::rint, std::round, std::sin, std::sinh;
using std::sqrt, std::tan, std::tanh, std::tgamma, std::trunc;

template <class T>
T exp10(T x) {
    return std::pow(T(10), x);
}

template <class T>
T pown(T x, int n) {
    return static_cast<T>(std::pow(static_cast<double>(x), static_cast<double>(n)));
}

template <class T>
T rootn(T x, int n) {
    const bool is_odd = n % 2 != 0;
    if (n == 0 || (x < 0 && !is_odd)) return std::numeric_limits<T>::quiet_NaN();
    const auto root = static_cast<T>(std::pow(static_cast<long double>(std::fabs(x)), 1.0L / n));
    return is_odd ? std::copysign(root, x) : root;
}

template <class T>
int ilogb(T x) {
    return x == 0 ? std::numeric_limits<int>::min() : std::ilogb(x);
}

// These three reduce their argument exactly, before pi comes into it.

template <class T>
T sinpi(T x) {
    constexpr long double pi = 3.14159265358979323846264338327950288L;
    const long double turn = std::remainder(x, T(2));
    const long double near_zero = std::fmin(std::fabs(turn), 1 - std::fabs(turn));
    if (near_zero == 0) return std::copysign(T(0), x);
    return static_cast<T>(std::copysign(std::sin(pi * near_zero), turn));
}

template <class T>
T cospi(T x) {
    return static_cast<T>(sinpi(0.5L - std::fabs(std::remainder(x, T(2)))));
}

template <class T>
T tanpi(T x) {
    return static_cast<T>(sinpi<long double>(x) / cospi<long double>(x));
}

template <class T>
T popcount(T x) {
    return static_cast<T>(__builtin_popcountll(static_cast<std::make_unsigned_t<T>>(x)));
}

template <class T>
T clz(T x) {
    constexpr int bits = 8 * sizeof(T);
    const auto pattern = static_cast<std::make_unsigned_t<T>>(x);
    return static_cast<T>(x == 0 ? bits : __builtin_clzll(pattern) - (64 - bits));
}

/// Holds any product of two T's, and one more T.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;

template <class T>
T mul_hi(T a, T b) {
    return static_cast<T>(Wide<T>(a) * b >> 8 * sizeof(T));
}

template <class T>
T mad_sat(T a, T b, T c) {
    using Limits = std::numeric_limits<T>;
    const Wide<T> exact = Wide<T>(a) * b + c;
    if (exact > Limits::max()) return Limits::max();
    return exact < Limits::min() ? Limits::min() : static_cast<T>(exact);
}

template <class T>
T add_sat(T a, T b) {
    return mad_sat(a, T(1), b);
}

template <class T>
T sub_sat(T a, T b) {
    if constexpr (std::is_signed_v<T>)
        return mad_sat(b, T(-1), a);
    else
        return a < b ? T(0) : static_cast<T>(a - b);
}

} // namespace detail::builtin
} // namespace BACON_ABI
} // namespace Bacon
