// IEEE 754's 16-bit float. <Bacon/Half.hh> gives it its public name.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// It is only stored: it reads as a `float`, and a number rounds to the nearest, or the even one.
class Half {
  public:
    Half() = default;
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    Half(Number number) : pattern(nearest(static_cast<double>(number))) {}

    [[nodiscard]] static Half from_bits(std::uint16_t bits) {
        Half number;
        number.pattern = bits;
        return number;
    }
    [[nodiscard]] std::uint16_t bits() const { return pattern; }

    operator float() const {
        const std::uint32_t size = pattern & 0x7FFFU;
        const std::uint32_t sign = (pattern & 0x8000U) << 16;
        if (size < 0x400) return static_cast<float>(size) * (sign != 0 ? -0x1p-24F : 0x1p-24F);
        const std::uint32_t bias = size < infinity ? 112 : 224;
        const std::uint32_t quiet = size > infinity ? 0x400000 : 0;
        const std::uint32_t word = sign | quiet | ((size << 13) + (bias << 23));
        float number = 0;
        std::memcpy(&number, &word, sizeof number);
        return number;
    }

    Half& operator+=(float other) { return *this = *this + other; }
    Half& operator-=(float other) { return *this = *this - other; }
    Half& operator*=(float other) { return *this = *this * other; }
    Half& operator/=(float other) { return *this = *this / other; }

  private:
    static constexpr std::uint16_t infinity = 0x7C00;

    /// In integers, so that the host's rounding mode does not matter.
    [[nodiscard]] static std::uint16_t nearest(double number) {
        std::uint64_t word = 0;
        std::memcpy(&word, &number, sizeof word);
        const std::uint64_t sign = word >> 48 & 0x8000;
        const std::uint64_t one = std::uint64_t{1} << 52;
        const std::uint64_t fraction = word % one;
        const int exponent = static_cast<int>(word >> 52 & 0x7FF) - 1023;
        std::uint64_t size = 0;
        if (exponent == 1024 && fraction != 0) {
            size = infinity | 0x200 | fraction >> 42;
        } else if (exponent > 15) {
            size = infinity;
        } else if (exponent >= -25) {
            const int lost = exponent < -14 ? 28 - exponent : 42;
            const std::uint64_t digits = one + fraction;
            const std::uint64_t below_a_tie = (std::uint64_t{1} << (lost - 1)) - 1;
            // The leading one, and any carry, add to the exponent.
            size = (digits + below_a_tie + (digits >> lost & 1)) >> lost;
            if (exponent > -14) size += static_cast<std::uint64_t>(exponent + 14) << 10;
        }
        return static_cast<std::uint16_t>(sign | size);
    }

    std::uint16_t pattern;
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
