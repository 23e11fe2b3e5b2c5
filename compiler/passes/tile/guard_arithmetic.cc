#include "ir/rewriter.hh"
#include "passes/tile/passes.hh"

#include <cmath>

#include <bit>

namespace bacon::passes {

using namespace ir;

namespace {

class Guard : public Rewriter {
  public:
    Guard(Symbols& symbols, const Region& body, int lanes)
        : Rewriter(symbols), lanes(lanes), uniform(free_values(symbols, body)) {}

  private:
    void visit(Op op) override {
        const bool divides = op.code == Opcode::divide || op.code == Opcode::remainder;
        if (op.code == Opcode::compose &&
            std::ranges::count(op.operands, op.operands.front()) == std::ssize(op.operands))
            uniform.insert(op.result());
        if (!divides && op.code != Opcode::convert) return keep(std::move(op));
        const Type result = type(op.result());
        if (op.code == Opcode::remainder && op.number == 1) {
            replace(op.result(), wrapped(op.operands[0], op.operands[1]));
        } else if (divides && op.never_wraps) {
            replace(op.result(), divided_naturally(op.code, op.operands[0], op.operands[1]));
        } else if (divides && result.is_integer()) {
            replace(op.result(), divided(op.code, op.operands[0], op.operands[1]));
        } else if (result.is_integer() && type(op.operands[0]).is_float()) {
            replace(op.result(), saturated(op.operands[0], result));
        } else {
            keep(std::move(op));
        }
    }

    [[nodiscard]] Value wrapped(Value a, Value b) {
        const Value once = select(less(a, b), a, subtract(a, b));
        const Value is_far = invert(apply(Opcode::in_range, {once, maximum(b, zero(type(b)))}));
        return branch(
                   type(a).is_vector() ? any(is_far) : is_far,
                   [&](Label) { return Values{divided(Opcode::remainder, a, b)}; },
                   [&](Label) { return Values{once}; })
            .front();
    }

    [[nodiscard]] Value divided(Opcode code, Value a, Value b) {
        const Type whole = type(a);
        const Value by_zero = equal(b, zero(whole));
        const Value by_minus_one =
            whole.is_signed() ? equal(b, integer(-1, whole)) : zero(whole.with(Scalar::boolean));
        const Value divisor = select(either(by_zero, by_minus_one), integer(1, whole), b);
        if (uniform.contains(b)) uniform.insert(divisor);
        const Value plain = divided_safely(code, a, divisor);
        if (code == Opcode::remainder) return plain;
        return select(by_zero, zero(whole),
                      select(by_minus_one, apply(Opcode::negate, {a}), plain));
    }

    /// Requires: in every lane that counts, the dividend is not negative and the divisor is
    /// positive.
    [[nodiscard]] Value divided_naturally(Opcode code, Value a, Value b) {
        if (!symbols.constant(b)) {
            const Value divisor = maximum(b, integer(1, type(b)));
            if (uniform.contains(b)) uniform.insert(divisor);
            return divided_safely(code, a, divisor);
        }
        return convert(apply(code, {convert(a, Scalar::u32), convert(b, Scalar::u32)}),
                       Scalar::i32);
    }

    /// Requires: the divisor is neither 0 nor -1.
    [[nodiscard]] Value divided_safely(Opcode code, Value a, Value b) {
        const Type whole = type(a);
        const auto number = symbols.integer(b);
        const bool is_in_lanes = lanes > 1 && whole.width >= lanes;
        const bool has_reciprocal = lanes > 1 && !whole.is_vector() && uniform.contains(b);
        Value quotient;
        if (whole.scalar_bytes() <= 4 && !number && (is_in_lanes || has_reciprocal)) {
            quotient = in_doubles(a, b, uniform.contains(b));
        } else if (whole.scalar_bytes() == 8 && is_in_lanes && lanes >= 16 &&
                   !std::has_single_bit(static_cast<std::uint64_t>(number.value_or(0)))) {
            quotient = of_longs(a, b);
        } else if (number) {
            return apply(code, {a, b});
        } else {
            // A quotient and a remainder of the same numbers then share the division.
            quotient = divide(a, b);
        }
        return code == Opcode::divide ? quotient : subtract(a, multiply(quotient, b));
    }

    /// No processor divides vectors of integers. A double holds any quotient closely enough.
    [[nodiscard]] Value in_doubles(Value a, Value b, bool is_uniform) {
        const Value dividend = convert(a, Scalar::f64);
        const Value divisor = convert(b, Scalar::f64);
        // Too little to reach the next whole number, and enough that none is missed.
        const Value over_one = real(1 + 0x1p-40, type(divisor));
        const Value exact =
            is_uniform ? multiply(dividend, divide(over_one, divisor)) : divide(dividend, divisor);
        const Scalar direct = type(a).scalar_bytes() < 4 ? Scalar::i32 : type(a).scalar;
        return convert(convert(exact, direct), type(a).scalar);
    }

    /// A double gives the upper 48 bits or so, and then the rest of what that leaves. Only AVX-512
    /// converts vectors of `long`s.
    [[nodiscard]] Value of_longs(Value a, Value b) {
        const auto is_negative = [&](Value x) { return less(x, zero(type(x))); };
        const auto negated_if = [&](Value condition, Value x) {
            return select(condition, apply(Opcode::negate, {x}), x);
        };
        const auto magnitude = [&](Value x) {
            return type(x).is_signed() ? convert(negated_if(is_negative(x), x), Scalar::u64) : x;
        };
        const Value divisor = magnitude(b);
        const Value exact = convert(divisor, Scalar::f64);
        // More than the four roundings can make up for, so that no guess is too large.
        const Value inverse = divide(real(1 - 0x1p-50, type(exact)), exact);
        Value rest = magnitude(a);
        Value quotient = zero(type(rest));
        for (int round = 0; round < 2; ++round) {
            const Value guess = convert(multiply(convert(rest, Scalar::f64), inverse), Scalar::u64);
            quotient = add(quotient, guess);
            rest = subtract(rest, multiply(guess, divisor));
        }
        quotient =
            convert(select(less(rest, divisor), quotient, add(quotient, integer(1, type(rest)))),
                    type(a).scalar);
        return type(a).is_signed()
                   ? negated_if(is_negative(apply(Opcode::bit_xor, {a, b})), quotient)
                   : quotient;
    }

    [[nodiscard]] Value saturated(Value x, Type to) {
        const Type from = type(x);
        const double beyond = std::ldexp(1.0, to.scalar_bits() - (to.is_signed() ? 1 : 0));
        const double highest = from.scalar == Scalar::f32
                                   ? std::nextafter(static_cast<float>(beyond), 0.0F)
                                   : std::nextafter(beyond, 0.0);
        // In this order, `maximum` turns NaN into the lowest value.
        const Value clamped =
            minimum(real(highest, from), maximum(real(to.is_signed() ? -beyond : 0, from), x));
        const Type direct = to.scalar_bytes() < 4 ? to.with(Scalar::i32) : to;
        Value value = convert(clamped, direct.scalar);
        if (std::floor(highest) + 1 < beyond || to.scalar_bytes() == 8) {
            value = select(less(real(highest, from), x), real(beyond, direct), value);
        }
        if (to.is_signed()) value = select(equal(x, x), value, zero(direct));
        return convert(value, to.scalar);
    }

    int lanes;
    std::set<Value>
        uniform; ///< Splats, and the host's values. Their reciprocals mostly leave the loops.
};

} // namespace

void guard_arithmetic(Symbols& symbols, Function& function, int lanes) {
    Guard(symbols, function.body, lanes).run(function.body);
}

} // namespace bacon::passes
