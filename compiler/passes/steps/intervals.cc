#include "passes/steps/intervals.hh"

#include "analysis/slice.hh"
#include "passes/steps/producer.hh"

#include <bit>
#include <cmath>

namespace bacon::passes {

using namespace ir;
using Node = Intervals::Node;

namespace {

/// Each choice has its operands bounded again, so nested ones could take for ever.
constexpr int most_effort = 20000;

/// Whether it is the greater of a number and its negative.
bool is_magnitude(const Definitions& definitions, const Op& op) {
    const auto negates = [&](int which) {
        const Op* negative = definitions.of(op.operands[which], Opcode::negate);
        return negative != nullptr && negative->operands[0] == op.operands[1 - which];
    };
    return op.code == Opcode::maximum && (negates(0) || negates(1));
}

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
    const Node outer_reached = reached;
    fill();
    reached = outer_reached;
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
    const Node given = provided(of(value), reached);
    results[result] = results.contains(result) ? either(results.at(result), given) : given;
}

/// Its guard will limit it on the other side.
void Intervals::start_counter(const Op& loop) {
    const auto counting = limited(host.symbols, loop);
    if (!counting) return;
    if (counting->step > 0)
        assume_order(counting->counter, counting->first, counting->counter, 0);
    else if (host.type(counting->counter).is_signed())
        assume_order(counting->counter, counting->counter, counting->first, 0);
}

void Intervals::follow(const Region& region, const std::function<void(const Op&)>& visit) {
    for (const Op& op : region.ops) {
        visit(op);
        if (op.code == Opcode::block || op.code == Opcode::branch)
            constructs[op.label] = op.results;
        for (std::size_t i = 0; op.code == Opcode::exit && i < constructs[op.label].size(); ++i) {
            if (host.type(op.operands[i]) == Scalar::i32)
                note_result(constructs[op.label][i], op.operands[i]);
        }
        if (op.code == Opcode::branch) {
            follow_branch(op, visit);
            continue;
        }
        for (const Region& inner : op.regions) {
            in_scope([&] {
                start_counter(op);
                follow(inner, visit);
            });
        }
    }
}

void Intervals::follow_branch(const Op& branch, const std::function<void(const Op&)>& visit) {
    const Value condition = branch.operands.front();
    const std::optional<int> faulting = faulting_side(branch);
    const auto take = [&](int side) {
        // A check establishes no more than the array's own bounds.
        if (const Node taken = faulting ? Node{} : holds(condition, side == 0); taken.name)
            reached = reached.name ? extreme(true, reached, taken) : taken;
        assume(condition, side == 0);
    };
    for (int side = 0; side < 2; ++side) {
        // Line buffers are only for launches that cannot fault.
        if (side == faulting && conditions == Conditions::only_limit) continue;
        in_scope([&] {
            take(side);
            follow(branch.regions[side], visit);
        });
    }
    if (const auto leaving = analysis::leaving_side(branch); leaving && !faulting)
        take(1 - *leaving);
}

/// It has no name if the condition may go either way for any instance.
Node Intervals::holds(Value condition, bool truth) {
    if (conditions == Conditions::only_limit) return {};
    const Node found = of(condition);
    return found.name == between(0, 1).name ? Node{} : truth ? found : opposite(found);
}

Node Intervals::provided(const Node& a, const Node& truth) {
    return truth.name ? node(Call::reach_provided, {a.name, truth.name}, a) : a;
}

Node Intervals::is_below(const Node& a, const Node& b, int gap) {
    return node(Call::reach_is_below, {a.name, b.name, host.integer(gap)}, {{}, true, true});
}

Node Intervals::truth(const Op& op) {
    const Node unknown = between(0, 1);
    const Type compared = op.operands.empty() ? Type(Scalar::f32) : host.type(op.operands.back());
    // A double may not hold a `long`.
    if (kind_of(op.code) != OpKind::arithmetic || compared.is_float() || compared.is_vector() ||
        compared.scalar_bytes() > 4)
        return unknown;
    const Node a = of(op.operands.front());
    const Node b = of(op.operands.back());
    if (compared.is_bool() ? a.name == unknown.name && b.name == unknown.name
                           : !a.is_local && !b.is_local)
        return unknown;
    const auto is_equal = [&] { return extreme(true, is_below(a, b, 0), is_below(b, a, 0)); };
    switch (op.code) {
    case Opcode::bit_not: return opposite(a);
    case Opcode::bit_and: return extreme(true, a, b);
    case Opcode::bit_or: return extreme(false, a, b);
    case Opcode::less: return is_below(a, b, 1);
    case Opcode::less_equal: return is_below(a, b, 0);
    case Opcode::equal: return is_equal();
    case Opcode::not_equal: return opposite(is_equal());
    case Opcode::in_range: return extreme(true, is_below(number(0), a, 0), is_below(a, b, 1));
    default: return unknown;
    }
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
    if (op == nullptr || !is_pure(*op)) return whole_range(type);
    if (type.is_bool())
        return conditions == Conditions::are_decided ? truth(*op) : whole_range(type);
    if (op->code == Opcode::axis)
        return node(Call::reach_axis, {host.integer(op->number)}, {{}, true, true, true});
    if (kind_of(op->code) != OpKind::arithmetic) return whole_range(type);
    if (op->code == Opcode::select) return choice(*op);
    if (type.is_float()) return real(*op);
    if (op->code == Opcode::minimum || op->code == Opcode::maximum) {
        const Node found =
            extreme(op->code == Opcode::minimum, of(op->operands[0]), of(op->operands[1]));
        return is_magnitude(definitions, *op) ? extreme(false, found, number(0)) : found;
    }
    if (type.scalar_bytes() < 4) return whole_range(type);
    const Node found = integer(*op);
    return type.is_signed() ? found
                            : node(Call::reach_as_unsigned, {found.name},
                                   {{}, true, found.has_high, found.is_local});
}

Node Intervals::choice(const Op& select) {
    std::array<Node, 2> sides;
    for (int side = 0; side < 2; ++side) {
        const Node taken = holds(select.operands[0], side == 0);
        in_scope([&] {
            assume(select.operands[0], side == 0);
            sides[side] = provided(of(select.operands[1 + side]), taken);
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
    const bool is_long = host.type(op.result()).scalar_bytes() == 8;
    switch (op.code) {
    case Opcode::add:
        return combined(is_long ? Call::reach_add_longs : Call::reach_add, operand(0), operand(1));
    case Opcode::subtract: return combined(Call::reach_add, operand(0), negated(operand(1)));
    case Opcode::negate: return negated(operand(0));
    case Opcode::multiply:
        return combined(is_long ? Call::reach_multiply_longs : Call::reach_multiply, operand(0),
                        operand(1));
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
        for (int side = 0; side < 2 && conditions == Conditions::are_decided; ++side) {
            if (constant.value_or(0) >= 0 && operand(side).is_local && !operand(1 - side).is_local)
                return combined(Call::reach_mask, operand(side), operand(1 - side));
        }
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
    // As `clamp` has it, NaN becomes the lower limit, unless that is NaN too.
    if (const Op* raised = op.code == Opcode::minimum
                               ? definitions.of(op.operands[0], Opcode::maximum)
                               : nullptr) {
        const Node low = of(raised->operands[0]);
        if (low.is_closed())
            return either(extreme(true, extreme(false, low, of(raised->operands[1])), operand(1)),
                          low);
    }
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

void drop_unused(std::vector<Op>& code) {
    std::set<Value> needed;
    std::vector<Op> kept;
    for (auto op = code.rbegin(); op != code.rend(); ++op) {
        if (!op->results.empty() && !needed.contains(op->result())) continue;
        needed.insert(op->operands.begin(), op->operands.end());
        kept.push_back(std::move(*op));
    }
    code.assign(std::move_iterator(kept.rbegin()), std::move_iterator(kept.rend()));
}

} // namespace bacon::passes
