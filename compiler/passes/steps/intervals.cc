#include "passes/steps/intervals.hh"

#include "analysis/slice.hh"

#include <bit>
#include <cmath>

namespace bacon::passes {

using namespace ir;
using Node = Intervals::Node;

namespace {

/// Each choice has its operands bounded again, so nested ones could take for ever.
constexpr int most_effort = 20000;

} // namespace

Node Intervals::node(Call call, const Values& operands, Node known) {
    Value& name = made[{call, operands}];
    if (!name) name = host.call(call, operands, Scalar::i32);
    known.name = name;
    return known;
}

Node Intervals::between(double low, double high) {
    return node(Call::reach_between, {host.real(low, Scalar::f64), host.real(high, Scalar::f64)},
                {{}, std::isfinite(low), std::isfinite(high)});
}

Node Intervals::whole_range(Type type) {
    if (type.is_bool()) return between(0, 1);
    if (type.is_float()) return between(-HUGE_VAL, HUGE_VAL);
    const double count = type.scalar_bytes() < 4 ? 1 << type.scalar_bits() : HUGE_VAL;
    return type.is_signed() ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

Node Intervals::combined(Call call, const Node& a, const Node& b) {
    const bool is_closed = a.is_closed() && b.is_closed();
    return node(call, {a.name, b.name},
                {{}, is_closed, is_closed, is_closed && (a.is_local || b.is_local)});
}

Node Intervals::applied(Call call, const Node& a) {
    return node(call, {a.name}, {{}, a.is_closed(), a.is_closed(), a.is_local});
}

Node Intervals::either(const Node& a, const Node& b) {
    return a.name == b.name ? a : combined(Call::reach_either, a, b);
}

Node Intervals::extreme(bool is_minimum, const Node& a, const Node& b) {
    Node found = combined(is_minimum ? Call::reach_minimum : Call::reach_maximum, a, b);
    found.has_low = is_minimum ? a.has_low && b.has_low : a.has_low || b.has_low;
    found.has_high = is_minimum ? a.has_high || b.has_high : a.has_high && b.has_high;
    return found;
}

void Intervals::in_scope(const std::function<void()>& fill) {
    const std::size_t count = limits.size();
    auto outer = memo;
    fill();
    limits.resize(count);
    memo = std::move(outer);
}

void Intervals::assume_order(Value limited, Value small, Value big, int gap) {
    if (!definitions.has(limited)) return;
    limits.push_back({limited, limited == small ? big : small, limited == small, gap});
    memo.clear();
}

void Intervals::assume(Value condition, bool truth) {
    const Op* op = definitions.of(condition);
    if (op == nullptr || op->operands.empty()) return;
    if (op->code == Opcode::bit_not) return assume(op->operands[0], !truth);
    if (op->code == (truth ? Opcode::bit_and : Opcode::bit_or)) {
        for (const Value part : op->operands) assume(part, truth);
        return;
    }
    const Value a = op->operands.front();
    const Value b = op->operands.back();
    if (!host.type(a).is_integer() || host.type(a).is_vector()) return;
    const auto order = [&](Value small, Value big, int gap) {
        assume_order(small, small, big, gap);
        assume_order(big, small, big, gap);
    };
    if (op->code == Opcode::less || op->code == Opcode::less_equal)
        order(truth ? a : b, truth ? b : a, (op->code == Opcode::less) == truth ? 1 : 0);
    if (op->code == Opcode::in_range && truth) {
        order(host.zero(host.type(a)), a, 0);
        order(a, b, 1);
    }
}

void Intervals::note_result(Value result, Value value) {
    const Node given = of(value);
    results[result] = results.contains(result) ? either(results.at(result), given) : given;
}

Node Intervals::of(Value value) {
    if (memo.contains(value)) return memo.at(value);
    if (++effort > most_effort) return whole_range(host.type(value));
    // Remembered already, since its limits may depend on it.
    Node found = memo[value] = unlimited(value);
    for (const Limit& limit : std::vector(limits)) {
        if (limit.value != value) continue;
        const Node other = of(limit.other);
        const bool was_closed = found.is_closed();
        found = node(limit.is_upper ? Call::reach_at_most : Call::reach_at_least,
                     {found.name, other.name, host.integer(limit.gap)}, found);
        (limit.is_upper ? found.has_high : found.has_low) |=
            limit.is_upper ? other.has_high : other.has_low;
        found.is_local |= !was_closed && found.is_closed() && other.is_local;
    }
    return memo[value] = found;
}

Node Intervals::unlimited(Value value) {
    const Type type = host.type(value);
    if (results.contains(value)) return results.at(value);
    if (type.is_vector()) return whole_range(Scalar::f32);
    if (analysis::sources_of(host.symbols, definitions, {value}).is_invariant()) {
        Value& wide = doubles[value];
        if (!wide)
            wide = host.convert(analysis::recompute(host, definitions, value, invariants),
                                Scalar::f64);
        return node(Call::reach_between, {wide, wide}, {{}, true, true});
    }
    const Op* op = definitions.of(value);
    if (op == nullptr || !is_pure(*op) || type.is_bool()) return whole_range(type);
    if (op->code == Opcode::axis)
        return node(Call::reach_axis, {host.integer(op->number)}, {{}, true, true, true});
    if (kind_of(op->code) != OpKind::arithmetic) return whole_range(type);
    if (op->code == Opcode::select) return choice(*op);
    if (type.is_float()) return real(*op);
    if (op->code == Opcode::minimum || op->code == Opcode::maximum)
        return extreme(op->code == Opcode::minimum, of(op->operands[0]), of(op->operands[1]));
    if (type.scalar_bytes() < 4) return whole_range(type);
    const Node found = integer(*op);
    return type.is_signed() ? found
                            : node(Call::reach_as_unsigned, {found.name},
                                   {{}, true, found.has_high, found.is_local});
}

Node Intervals::choice(const Op& select) {
    std::array<Node, 2> sides;
    for (int side = 0; side < 2; ++side) {
        in_scope([&] {
            assume(select.operands[0], side == 0);
            sides[side] = of(select.operands[1 + side]);
        });
    }
    return either(sides[0], sides[1]);
}

Node Intervals::integer(const Op& op) {
    const auto operand = [&](int which) { return of(op.operands[which]); };
    const auto negated = [&](const Node& a) {
        return combined(Call::reach_multiply, a, number(-1));
    };
    const auto constant = host.symbols.integer(op.operands.back());
    const bool is_shift = constant >= 0 && constant < 31;
    const auto halved = [&](std::int64_t times) {
        const Node a = operand(0);
        return node(Call::reach_halve, {a.name, host.integer(times)},
                    {{}, a.is_closed(), a.is_closed(), a.is_local});
    };
    switch (op.code) {
    case Opcode::add: return combined(Call::reach_add, operand(0), operand(1));
    case Opcode::subtract: return combined(Call::reach_add, operand(0), negated(operand(1)));
    case Opcode::negate: return negated(operand(0));
    case Opcode::multiply: return combined(Call::reach_multiply, operand(0), operand(1));
    case Opcode::divide: return combined(Call::reach_divide, operand(0), operand(1));
    case Opcode::remainder: return combined(Call::reach_remainder, operand(0), operand(1));
    case Opcode::convert: return applied(Call::reach_truncate, operand(0));
    case Opcode::shift_left:
        if (is_shift) return combined(Call::reach_multiply, operand(0), number(1 << *constant));
        break;
    case Opcode::shift_right:
        if (is_shift) return halved(*constant);
        break;
    case Opcode::bit_and:
        if (constant >= 0 && constant <= INT32_MAX)
            return between(0, static_cast<double>(*constant));
        if (constant && constant > INT32_MIN && std::has_single_bit<std::uint64_t>(-*constant))
            return combined(Call::reach_multiply,
                            halved(std::countr_zero<std::uint64_t>(-*constant)),
                            number(static_cast<double>(-*constant)));
        break;
    default: break;
    }
    return between(-HUGE_VAL, HUGE_VAL);
}

/// A float with no bound may be NaN.
Node Intervals::real(const Op& op) {
    const auto operand = [&](int which) { return of(op.operands[which]); };
    const auto sum = [&](const Node& a, const Node& b) {
        return combined(Call::reach_add_floats, a, b);
    };
    const auto product = [&](const Node& a, const Node& b) {
        return combined(Call::reach_multiply_floats, a, b);
    };
    if (op.has(Builtin::fmin) || op.has(Builtin::fmax))
        return extreme(op.has(Builtin::fmin), operand(0), operand(1));
    if (op.has(Builtin::floor)) return applied(Call::reach_floor, operand(0));
    if (op.has(Builtin::ceil) || op.has(Builtin::round) || op.has(Builtin::rint) ||
        op.has(Builtin::trunc))
        return sum(applied(Call::reach_floor, operand(0)), between(0, 1));
    switch (op.code) {
    case Opcode::add: return sum(operand(0), operand(1));
    case Opcode::subtract: return sum(operand(0), product(operand(1), number(-1)));
    case Opcode::negate: return product(operand(0), number(-1));
    case Opcode::multiply: return product(operand(0), operand(1));
    case Opcode::multiply_add: return sum(product(operand(0), operand(1)), operand(2));
    case Opcode::divide: return combined(Call::reach_divide_floats, operand(0), operand(1));
    case Opcode::convert: return product(operand(0), number(1));
    case Opcode::minimum:
    case Opcode::maximum: return either(operand(0), operand(1));
    default: return between(-HUGE_VAL, HUGE_VAL);
    }
}

} // namespace bacon::passes
