#include "passes/lanes/ramps.hh"

#include "analysis/ranges.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr std::int64_t steepest = 1 << 16;

bool is_word(Type type) { return type == Scalar::i32 || type == Scalar::u32; }

} // namespace

Ramps::Ramps(Symbols& symbols, const analysis::Strides& strides, int analysed, const Layout& layout,
             const Region& later)
    : Algebra(symbols), strides(strides), analysed(analysed), axis(layout.lane_axis),
      last_lane(layout.tile[axis] - 1), later(later) {}

std::optional<Ramp> Ramps::of(Value value) {
    if (symbols.constant(value)) return Ramp{value, 0, boolean(true)};
    if (value.index >= analysed) return std::nullopt;
    if ((strides.dependence.of(value) & analysis::only(axis)) == 0 && !later.has(value))
        return Ramp{value, 0, boolean(true)};
    if (const auto known = found.find(value); known != found.end()) return known->second;
    const Op* op = strides.definitions.of(value);
    std::optional<Ramp> ramp = op != nullptr ? of_op(*op) : std::nullopt;
    if (ramp && std::abs(ramp->step) > steepest) ramp.reset();
    return found[value] = ramp;
}

std::optional<Ramp> Ramps::of_op(const Op& op) {
    if (op.code == Opcode::lane)
        return op.number == axis ? Ramp{integer(0), 1, boolean(true)}
                                 : Ramp{on_firsts(op, {}), 0, boolean(true)};
    if (kind_of(op.code) != OpKind::arithmetic || type(op.result()).is_vector())
        return std::nullopt;
    if (op.code == Opcode::select) return of_choice(op);
    std::vector<Ramp> operands;
    Value given = boolean(true);
    for (const Value operand : op.operands) {
        const auto ramp = of(operand);
        if (!ramp) return std::nullopt;
        operands.push_back(*ramp);
        given = both(given, ramp->given);
    }
    if (std::ranges::count(operands, 0, &Ramp::step) == std::ssize(operands))
        return Ramp{on_firsts(op, operands), 0, given};
    if (!is_word(type(op.result()))) return std::nullopt;
    if (op.code == Opcode::negate || op.code == Opcode::convert)
        return Ramp{on_firsts(op, operands),
                    op.code == Opcode::negate ? -operands[0].step : operands[0].step, given};
    operands[0].given = given;
    return operands.size() == 2 ? of_moving(op, operands[0], operands[1]) : std::nullopt;
}

/// `a.given` covers both operands.
std::optional<Ramp> Ramps::of_moving(const Op& op, Ramp a, const Ramp& b) {
    const auto with_step = [&](std::int64_t step) {
        return Ramp{on_firsts(op, {a, b}), step, a.given};
    };
    const auto number = symbols.integer(op.operands[1]);
    switch (op.code) {
    case Opcode::add: return with_step(a.step + b.step);
    case Opcode::subtract: return with_step(a.step - b.step);
    case Opcode::multiply:
        return number ? std::optional(with_step(a.step * *number)) : std::nullopt;
    case Opcode::shift_left:
        if (number >= 0 && number < 31) return with_step(a.step * (1 << *number));
        return std::nullopt;
    case Opcode::minimum:
    case Opcode::maximum: {
        const bool first_wins = b.step == 0 || (a.step != 0 && a.step > b.step);
        Ramp winner = first_wins ? a : b;
        const bool first_is_less = first_wins == (op.code == Opcode::minimum);
        winner.given = both(a.given, first_is_less ? is_below(a, b, true) : is_below(b, a, true));
        return winner;
    }
    case Opcode::divide:
    case Opcode::remainder: return b.step == 0 ? of_division(op, a, b) : std::nullopt;
    default: return std::nullopt;
    }
}

std::optional<Ramp> Ramps::of_division(const Op& op, Ramp a, const Ramp& b) {
    const std::int64_t span = std::abs(a.step) * last_lane;
    if (symbols.integer(b.first).value_or(2 * span) < 2 * span) return std::nullopt;
    Ramp rest{apply(Opcode::remainder, {a.first, b.first}), a.step};
    const Value nothing = zero(Scalar::i64);
    const Value ends_within =
        apply(Opcode::in_range,
              {in_lane(rest, last_lane), maximum(convert(b.first, Scalar::i64), nothing)});
    const Value is_plain = both(stays_in_type(a), invert(less(in_lane(a, 0), nothing)));
    rest.given = both(a.given, both(is_plain, both(ends_within, less(nothing, in_lane(b, 0)))));
    return op.code == Opcode::remainder ? rest : Ramp{divide(a.first, b.first), 0, rest.given};
}

/// Of two sides, the usual one moves with the lanes, and is what the condition asks about.
std::optional<Ramp> Ramps::of_choice(const Op& select) {
    const Value condition = select.operands[0];
    const auto yes = of(select.operands[1]);
    const auto no = of(select.operands[2]);
    if (const auto test = of(condition); test && yes && no && yes->step == no->step)
        return Ramp{Algebra::select(test->first, yes->first, no->first), yes->step,
                    both(test->given, both(yes->given, no->given))};
    const Op* comparison = strides.definitions.of(condition);
    const auto likelihood = [&](const std::optional<Ramp>& side, int which) {
        return std::tuple(side && side->step != 0, side && side->step > 0,
                          comparison != nullptr &&
                              std::ranges::count(comparison->operands, select.operands[which]) > 0);
    };
    const bool truth = likelihood(yes, 1) > likelihood(no, 2);
    std::optional<Ramp> usual = truth ? yes : no;
    const auto proof = usual && usual->step != 0 ? proof_of(condition, truth) : std::nullopt;
    if (!proof) return std::nullopt;
    usual->given = both(usual->given, *proof);
    return usual;
}

std::optional<Value> Ramps::proof_of(Value condition, bool truth) {
    if (const auto same = of(condition))
        return both(same->given, truth ? same->first : invert(same->first));
    const Op* op = strides.definitions.of(condition);
    if (op == nullptr || !is_pure(*op) || type(condition).is_vector()) return std::nullopt;
    if (op->code == Opcode::bit_not) return proof_of(op->operands[0], !truth);
    if (op->code == (truth ? Opcode::bit_and : Opcode::bit_or)) {
        const auto first = proof_of(op->operands[0], truth);
        const auto second = first ? proof_of(op->operands[1], truth) : std::nullopt;
        return second ? std::optional(both(*first, *second)) : std::nullopt;
    }
    if ((!is_comparison(op->code) && op->code != Opcode::in_range) ||
        !is_word(type(op->operands[0])))
        return std::nullopt;
    const auto a = of(op->operands[0]);
    const auto b = of(op->operands[1]);
    if (!a || !b) return std::nullopt;
    const Value given = both(a->given, b->given);
    if (op->code == Opcode::less || op->code == Opcode::less_equal) {
        const bool may_tie = (op->code == Opcode::less_equal) == truth;
        return both(given, truth ? is_below(*a, *b, may_tie) : is_below(*b, *a, may_tie));
    }
    if (op->code == Opcode::in_range && truth) {
        const Value starts_inside = is_below({zero(type(a->first))}, *a, true);
        return both(given, both(starts_inside, is_below(*a, *b, false)));
    }
    if (op->code != (truth ? Opcode::not_equal : Opcode::equal)) return std::nullopt;
    const Value is_less = is_below(*a, *b, false);
    return both(given, either(is_less, is_below(*b, *a, false)));
}

Value Ramps::in_lanes(const Ramp& ramp) {
    if (ramp.step == 0) return ramp.first;
    const Type word = type(ramp.first);
    const Value lane =
        convert(emit({.code = Opcode::lane, .number = axis}, Scalar::i32), word.scalar);
    return add(ramp.first, multiply(lane, integer(ramp.step, word)));
}

Value Ramps::on_firsts(const Op& op, const std::vector<Ramp>& operands) {
    Op copy{.code = op.code, .number = op.number, .attribute = op.attribute};
    for (const Ramp& operand : operands) copy.operands.push_back(operand.first);
    return emit(std::move(copy), type(op.result()));
}

/// As a `long`, which does not wrap.
Value Ramps::in_lane(const Ramp& ramp, int lane) {
    return add(convert(ramp.first, Scalar::i64), integer(ramp.step * lane, Scalar::i64));
}

Value Ramps::stays_in_type(const Ramp& ramp) {
    if (ramp.step == 0) return boolean(true);
    const analysis::Range room = analysis::range_of(type(ramp.first));
    const Value last = in_lane(ramp, last_lane);
    return invert(ramp.step > 0 ? less(integer(room.high, Scalar::i64), last)
                                : less(last, integer(room.low, Scalar::i64)));
}

Value Ramps::is_below(const Ramp& a, const Ramp& b, bool may_tie) {
    const int closest = a.step > b.step ? last_lane : 0;
    const Value low = in_lane(a, closest);
    const Value high = in_lane(b, closest);
    const Value is_ordered = may_tie ? invert(less(high, low)) : less(low, high);
    // What moves towards a fixed limit, and stops short of it, cannot have wrapped.
    if (a.step > b.step && a.step * b.step == 0) return is_ordered;
    const Value first_stays = stays_in_type(a);
    return both(is_ordered, both(first_stays, stays_in_type(b)));
}

} // namespace bacon::passes
