#pragma once

#include <cstdint>
#include <string>

namespace bacon::ir {

enum class Scalar : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// A scalar, or a vector of `width` of them. Structs and pointers do not reach the IR.
struct Type {
    Scalar scalar = Scalar::i32;
    int width = 1;

    constexpr Type() = default;
    constexpr Type(Scalar scalar, int width = 1) : scalar(scalar), width(width) {}
    friend bool operator==(const Type&, const Type&) = default;

    [[nodiscard]] bool is_bool() const { return scalar == Scalar::boolean; }
    [[nodiscard]] bool is_float() const { return scalar == Scalar::f32 || scalar == Scalar::f64; }
    [[nodiscard]] bool is_integer() const { return !is_bool() && !is_float(); }
    [[nodiscard]] bool is_signed() const; ///< True of signed integers only.
    [[nodiscard]] bool is_vector() const { return width > 1; }
    [[nodiscard]] int scalar_bytes() const;
    [[nodiscard]] int scalar_bits() const { return 8 * scalar_bytes(); }
    [[nodiscard]] Type with(Scalar other) const { return {other, width}; }
};

[[nodiscard]] Scalar integer_of(int bytes, bool is_signed);

/// The name in Bacon and in OpenCL C: `uchar`, `float3`.
[[nodiscard]] std::string name_of(Type type);

/// Between a number and the bits of a `half`, as `to_half` and `from_half` convert.
[[nodiscard]] std::uint16_t half_nearest(double number);
[[nodiscard]] double value_of_half(std::uint64_t bits);

/// A number, or a vector with that number in every component.
struct Constant {
    Type type;
    /// An integer, extended to 64 bits by its own sign; or a float's bits as a double.
    std::uint64_t bits = 0;

    /// Converts as the language does: integers wrap, and floats saturate to integers.
    [[nodiscard]] static Constant of_integer(Type type, std::int64_t number);
    [[nodiscard]] static Constant of_real(Type type, double number);
    [[nodiscard]] Constant converted(Type to) const;

    [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
    [[nodiscard]] double real() const;
    friend bool operator==(const Constant&, const Constant&) = default;
};

} // namespace bacon::ir
