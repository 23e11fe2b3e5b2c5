#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

/// The error in units of the last place. A wrong NaN, infinity or zero is infinitely far off.
template <class T>
double ulps(T got, long double truth) {
    using Limits = std::numeric_limits<T>;
    const auto rounded = static_cast<T>(truth);
    if (std::isnan(truth) || std::isnan(got))
        return std::isnan(truth) == std::isnan(got) ? 0 : INFINITY;
    if (std::signbit(got) != std::signbit(rounded)) return INFINITY;
    if (std::isinf(rounded) || truth == 0) return got == rounded ? 0 : INFINITY;
    const int exponent = std::max(std::ilogb(truth), Limits::min_exponent - 1);
    return static_cast<double>(std::ldexp(std::abs(got - truth), Limits::digits - 1 - exponent));
}
