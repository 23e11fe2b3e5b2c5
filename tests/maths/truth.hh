// What each function of functions.def should give, by OpenCL's definition.
#pragma once

#include <Bacon/detail/Builtins.hh>

#include <climits>
#include <numbers>

namespace truth {

using namespace Bacon::detail::builtin;
using Real = long double;
constexpr Real pi = std::numbers::pi_v<Real>;

inline Real acospi(Real x) { return std::acos(x) / pi; }
inline Real asinpi(Real x) { return std::asin(x) / pi; }
inline Real atanpi(Real x) { return std::atan(x) / pi; }
inline Real atan2pi(Real x, Real y) { return std::atan2(x, y) / pi; }
inline Real degrees(Real x) { return x * 180 / pi; }
inline Real radians(Real x) { return x * pi / 180; }
inline int ilogb(Real x) { return std::isnan(x) ? INT_MAX : Bacon::detail::builtin::ilogb(x); }
inline Real maxmag(Real x, Real y) { return fmaxmagl(x, y); }
inline Real minmag(Real x, Real y) { return fminmagl(x, y); }
inline Real pown(Real x, int n) { return std::pow(x, static_cast<Real>(n)); }
inline Real rsqrt(Real x) { return 1 / std::sqrt(x); }
inline Real sign(Real x) { return std::isnan(x) ? 0 : std::copysign(x == 0 ? 0.0L : 1.0L, x); }

inline Real powr(Real x, Real y) {
    return std::isnan(y * std::log(x)) ? NAN : std::pow(std::abs(x), y);
}

template <class T>
T fract_fraction(T x) {
    if (std::isnan(x)) return x;
    if (std::isinf(x) || x == 0) return std::copysign(T(0), x);
    return std::fmin(x - std::floor(x), std::nextafter(T(1), T(0)));
}

inline Real fract_whole(Real x) { return std::floor(x); }

inline int frexp_exponent(Real x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; }

inline Real frexp_fraction(Real x) {
    int exponent = 0;
    return std::frexp(x, &exponent);
}

/// NaN stands for either sign.
inline Real lgamma_r_sign(Real x) {
    int sign = 0;
    lgammal_r(x, &sign);
    return std::isnan(x) ? x : sign;
}

inline Real modf_fraction(Real x) {
    Real whole = 0;
    return std::modf(x, &whole);
}

inline Real modf_whole(Real x) { return std::trunc(x); }

/// OpenCL asks for seven bits, where C gives three.
inline int remquo_quotient(Real x, Real y) {
    const Real reduced = std::fmod(x, 128 * y);
    const Real quotient = (reduced - std::remainder(reduced, y)) / y;
    return std::isnan(quotient) ? 0 : static_cast<int>(quotient) % 128;
}

inline Real remquo_remainder(Real x, Real y) { return std::remainder(x, y); }
inline Real sincos_cosine(Real x) { return std::cos(x); }
inline Real sincos_sine(Real x) { return std::sin(x); }

} // namespace truth
