#include "ir/type.hh"

#include <array>
#include <bit>
#include <cmath>

namespace bacon::ir {
namespace {

struct ScalarInfo {
    const char* name;
    int bytes;
    bool is_signed;
};

constexpr std::array<ScalarInfo, 11> scalars{{{"bool", 1, false},
                                              {"char", 1, true},
                                              {"uchar", 1, false},
                                              {"short", 2, true},
                                              {"ushort", 2, false},
                                              {"int", 4, true},
                                              {"uint", 4, false},
                                              {"long", 8, true},
                                              {"ulong", 8, false},
                                              {"float", 4, false},
                                              {"double", 8, false}}};

const ScalarInfo& info(Scalar scalar) { return scalars.at(static_cast<std::size_t>(scalar)); }

/// Rounds once: a `long` that went through a double could round twice on its way to a float.
template <class Number>
Constant floating(Type type, Number number) {
    const double real =
        type.scalar == Scalar::f32 ? static_cast<float>(number) : static_cast<double>(number);
    return {type, std::bit_cast<std::uint64_t>(real)};
}

Constant saturated(Type type, double number) {
    const int value_bits = type.scalar_bits() - (type.is_signed() ? 1 : 0);
    const double limit = std::ldexp(1.0, value_bits);
    const std::uint64_t highest = ~std::uint64_t{0} >> (64 - value_bits);
    if (std::isnan(number)) return {type, 0};
    if (number >= limit) return {type, highest};
    if (number >= 0) return {type, static_cast<std::uint64_t>(number)};
    if (!type.is_signed()) return {type, 0};
    if (number <= -limit) return {type, ~highest};
    return Constant::of_integer(type, static_cast<std::int64_t>(number));
}

} // namespace

bool Type::is_signed() const { return info(scalar).is_signed; }

int Type::scalar_bytes() const { return info(scalar).bytes; }

Scalar integer_of(int bytes, bool is_signed) {
    const int size_class = std::countr_zero(static_cast<unsigned>(bytes));
    return static_cast<Scalar>(static_cast<int>(Scalar::i8) + 2 * size_class + (is_signed ? 0 : 1));
}

std::string name_of(Type type) {
    return info(type.scalar).name + (type.is_vector() ? std::to_string(type.width) : "");
}

Constant Constant::of_integer(Type type, std::int64_t number) {
    if (type.is_float()) return floating(type, number);
    if (type.is_bool()) return {type, number != 0 ? 1U : 0U};
    const int spare = 64 - type.scalar_bits();
    const std::uint64_t top = static_cast<std::uint64_t>(number) << spare;
    if (!type.is_signed()) return {type, top >> spare};
    return {type, static_cast<std::uint64_t>(static_cast<std::int64_t>(top) >> spare)};
}

Constant Constant::of_real(Type type, double number) {
    if (type.is_float()) return floating(type, number);
    if (type.is_bool()) return {type, number != 0 ? 1U : 0U};
    return saturated(type, number);
}

Constant Constant::converted(Type to) const {
    if (type.is_float()) return of_real(to, real());
    if (to.is_float() && !type.is_signed()) return floating(to, bits);
    return of_integer(to, integer());
}

double Constant::real() const { return std::bit_cast<double>(bits); }

std::uint16_t half_nearest(double number) {
    const int sign = std::signbit(number) ? 0x8000 : 0;
    const double size = std::fabs(number);
    if (!(size < 0x1p16)) return sign | (std::isnan(number) ? 0x7E00 : 0x7C00);
    const int exponent = std::max(std::ilogb(size), -14);
    return sign |
           ((exponent + 14) * 1024 + static_cast<int>(std::rint(std::ldexp(size, 10 - exponent))));
}

double value_of_half(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const int fraction = static_cast<int>(bits & 1023);
    const double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

} // namespace bacon::ir
