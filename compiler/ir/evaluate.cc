#include "ir/evaluate.hh"

#include <bit>
#include <cmath>

namespace bacon::ir {
namespace {

bool is_less(Constant a, Constant b) {
    if (a.type.is_float()) return a.real() < b.real();
    return a.type.is_signed() ? a.integer() < b.integer() : a.bits < b.bits;
}

bool is_equal(Constant a, Constant b) {
    return a.type.is_float() ? a.real() == b.real() : a.bits == b.bits;
}

std::uint64_t quotient(Constant a, Constant b) {
    if (b.bits == 0) return 0;
    if (!a.type.is_signed()) return a.bits / b.bits;
    if (b.integer() == -1) return -a.bits;
    return static_cast<std::uint64_t>(a.integer() / b.integer());
}

std::optional<std::uint64_t> on_integers(Opcode code, Constant a, Constant b) {
    const std::uint64_t count = b.bits % a.type.scalar_bits();
    switch (code) {
    case Opcode::add: return a.bits + b.bits;
    case Opcode::subtract: return a.bits - b.bits;
    case Opcode::multiply: return a.bits * b.bits;
    case Opcode::divide: return quotient(a, b);
    case Opcode::remainder: return b.bits == 0 ? 0 : a.bits - quotient(a, b) * b.bits;
    case Opcode::negate: return -a.bits;
    case Opcode::bit_and: return a.bits & b.bits;
    case Opcode::bit_or: return a.bits | b.bits;
    case Opcode::bit_xor: return a.bits ^ b.bits;
    case Opcode::bit_not: return a.type.is_bool() ? a.bits ^ 1U : ~a.bits;
    case Opcode::shift_left: return a.bits << count;
    case Opcode::shift_right:
        return a.type.is_signed() ? static_cast<std::uint64_t>(a.integer() >> count)
                                  : a.bits >> count;
    default: return std::nullopt;
    }
}

/// A double has bits enough that rounding it to a float gives the float operation's own result.
std::optional<double> on_reals(const Op& op, double a, double b) {
    switch (op.code) {
    case Opcode::add: return a + b;
    case Opcode::subtract: return a - b;
    case Opcode::multiply: return a * b;
    case Opcode::divide: return a / b;
    case Opcode::negate: return -a;
    default: break;
    }
    if (op.has(Builtin::sqrt)) return std::sqrt(a);
    if (op.has(Builtin::fabs)) return std::fabs(a);
    return std::nullopt;
}

std::optional<Constant> reinterpreted(Constant from, Type as) {
    if (from.type.scalar == Scalar::f32 && as.is_integer()) {
        return Constant::of_integer(as, std::bit_cast<int>(static_cast<float>(from.real())));
    }
    if (as.scalar == Scalar::f32 && from.type.is_integer()) {
        const auto real = std::bit_cast<float>(static_cast<std::uint32_t>(from.bits));
        if (std::isnan(real)) return std::nullopt; // A double would not keep all of its bits.
        return Constant::of_real(as, real);
    }
    return as.is_float() ? Constant{as, from.bits} : Constant::of_integer(as, from.integer());
}

/// Only where it makes no difference whether the device would have fused them.
std::optional<Constant> multiplied_and_added(Constant a, Constant b, Constant c) {
    const double product = Constant::of_real(c.type, a.real() * b.real()).real();
    if (std::fma(a.real(), b.real(), -product) != 0) return std::nullopt;
    return Constant::of_real(c.type, product + c.real());
}

} // namespace

std::optional<Constant> evaluate(const Symbols& symbols, const Op& op, Type result) {
    if (kind_of(op.code) != OpKind::arithmetic) return std::nullopt;
    for (const Value operand : op.operands) {
        if (!symbols.constant(operand)) return std::nullopt;
    }
    const Constant a = *symbols.constant(op.operands.front());
    const Constant b = *symbols.constant(op.operands.back());
    const auto truth = [&](bool holds) { return Constant{result, holds ? 1U : 0U}; };
    switch (op.code) {
    case Opcode::equal: return truth(is_equal(a, b));
    case Opcode::not_equal: return truth(!is_equal(a, b));
    case Opcode::less: return truth(is_less(a, b));
    case Opcode::less_equal: return truth(is_less(a, b) || is_equal(a, b));
    case Opcode::in_range: return truth(a.bits < b.bits);
    case Opcode::minimum: return is_less(b, a) ? b : a;
    case Opcode::maximum: return is_less(a, b) ? b : a;
    case Opcode::select: return a.bits != 0 ? symbols.constant(op.operands[1]) : b;
    case Opcode::convert: return a.converted(result);
    case Opcode::reinterpret: return reinterpreted(a, result);
    case Opcode::from_half: return Constant::of_real(result, value_of_half(a.bits));
    case Opcode::to_half: return Constant::of_integer(result, half_nearest(a.real()));
    case Opcode::multiply_add: return multiplied_and_added(a, *symbols.constant(op.operands[1]), b);
    default: break;
    }
    if (result.is_float()) {
        const auto real = on_reals(op, a.real(), b.real());
        if (!real) return std::nullopt;
        return Constant::of_real(result, *real);
    }
    const auto bits = on_integers(op.code, a, b);
    if (!bits) return std::nullopt;
    return Constant::of_integer(result, static_cast<std::int64_t>(*bits));
}

} // namespace bacon::ir
