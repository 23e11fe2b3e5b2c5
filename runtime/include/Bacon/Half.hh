// The kernels' `half`, a 16-bit float for storage.
#pragma once

#include <Bacon/detail/Half.hh>

#include <limits>

namespace Bacon {
inline namespace BACON_ABI {

using half = detail::Half;

} // namespace BACON_ABI
} // namespace Bacon

template <>
struct std::numeric_limits<Bacon::half> : std::numeric_limits<float> {
    static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
    static constexpr int min_exponent = -13, min_exponent10 = -4;
    static constexpr int max_exponent = 16, max_exponent10 = 4;

    static Bacon::half min() { return 0x1p-14; }
    static Bacon::half max() { return 65504; }
    static Bacon::half lowest() { return -65504; }
    static Bacon::half epsilon() { return 0x1p-10; }
    static Bacon::half denorm_min() { return 0x1p-24; }
};
