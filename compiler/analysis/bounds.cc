#include "analysis/bounds.hh"

#include "analysis/slice.hh"

#include <bit>
#include <climits>
#include <ranges>

namespace bacon::analysis {

using namespace ir;

namespace {

constexpr std::size_t most_facts = 100;
/// A greater factor is likely part of a hash, which is meant to wrap.
constexpr std::int64_t greatest_factor = 1 << 16;

} // namespace

void Conditions::add(const Conditions& other) {
    facts.insert(other.facts.begin(), other.facts.end());
    exact.insert(other.exact.begin(), other.exact.end());
}

void Interval::rely_on(const Interval& other) {
    given.add(other.given);
    is_per_instance = is_per_instance || other.is_per_instance;
}

Bounds::Bounds(const Symbols& symbols, const Region& body, const Values& sizes)
    : strides(symbols, body), formulas(symbols, sizes), symbols(symbols), body(body) {}

void Bounds::for_each_op(const std::function<void(const Op&)>& visitor) {
    visit(body, nullptr, visitor);
}

void Bounds::visit(const Region& region, const Op* owner,
                   const std::function<void(const Op&)>& visitor) {
    const auto loop = owner != nullptr ? counted(symbols, *owner) : std::nullopt;
    const auto outer = counters;
    for (const Op& op : region.ops) {
        visitor(op);
        if (op.regions.empty()) continue;
        const bool is_guard = loop && &op == &region.ops[loop->guard];
        const auto trusted = counters;
        if (op.code == Opcode::branch && !is_guard) distrust_counters(op.operands.front());
        for (const Region& inner : op.regions) {
            const auto side = side_of(op, &inner == op.regions.data());
            if (side) sides.insert(sides.begin(), *side);
            visit(inner, &op, visitor);
            if (side) sides.erase(sides.begin());
        }
        if (is_guard) {
            counters[loop->counter] = counter_interval(*loop);
            loops.insert_or_assign(loop->counter, *loop);
            bound_bookmarks(*owner, *loop);
        }
        if (!is_guard && !leaving_side(op)) counters = trusted;
        memo.clear();
    }
    counters = outer;
    memo.clear();
}

std::optional<Bounds::Side> Bounds::side_of(const Op& branch, bool truth) {
    const auto axis = knows_seams ? seam_of(strides, branch) : std::nullopt;
    if (!axis) return std::nullopt;
    const Op& test = *strides.definitions.of(branch.operands.front());
    const Interval gap =
        sum(interval(test.operands[truth ? 1 : 0]), interval(test.operands[truth ? 0 : 1]), -1);
    if (!gap.is_closed() || gap.low != gap.high) return std::nullopt;
    // On this side, the gap is at least zero.
    Affine room = formulas.plus(*gap.low, (test.code == Opcode::less) == truth ? -1 : 0);
    const auto slope = formulas.integer(std::exchange(room[*axis], formulas.number(0)));
    if (std::abs(slope.value_or(0)) != 1 || !formulas.is_flat(room)) return std::nullopt;
    const Value nearest = formulas.times(room, formulas.number(-*slope))[3];
    // The seam may lie outside the range.
    Affine position = formulas.flat(formulas.number(0));
    position[*axis] = formulas.number(1);
    const auto [inward, outward] = slope < 0 ? std::pair(Opcode::minimum, Opcode::maximum)
                                             : std::pair(Opcode::maximum, Opcode::minimum);
    return Side{*axis, slope < 0,
                formulas.apply(inward, nearest, formulas.extremum(position, outward)), gap.given};
}

/// Whatever keeps the index from wrapping is still asked of all instances.
std::optional<Conditions> Bounds::for_index_on_this_side(Value index, Value extent) {
    Interval own = interval(index);
    if (!own.is_closed() || !is_invariant(interval(extent))) return std::nullopt;
    for (const Side& side : sides) {
        for (Affine* end : {&*own.low, &*own.high}) {
            const std::int64_t slope = formulas.integer((*end)[side.axis]).value_or(0);
            const bool is_worst_later = (slope > 0) == (end == &*own.high);
            if (slope == 0 || is_worst_later != side.is_before) continue;
            const Value factor = std::exchange((*end)[side.axis], formulas.number(0));
            *end = formulas.plus(*end, formulas.times(formulas.flat(side.nearest), factor));
            own.given.add(side.given);
        }
    }
    return for_between(own, extent);
}

void Bounds::bound_bookmarks(const Op& loop, const CountedLoop& counting) {
    const Interval counter = counters.at(counting.counter);
    for (int i = 0; i < std::ssize(loop.operands) && counter.is_closed(); ++i) {
        if (bookmark_choice(loop, counting, i) == nullptr) continue;
        const Interval first = interval(loop.operands[i]);
        if (!first.is_closed()) continue;
        Interval both = extreme(Opcode::minimum, first, counter);
        both.high = extreme(Opcode::maximum, first, counter).high;
        counters[loop.regions.front().parameters[i]] = both;
    }
}

/// Code that tests a counter, as in `if (k > 0) x = a[k - 1]`, may be wrong for some of its values.
/// A proof would then fail at run time, and cost the launch its fast body.
void Bounds::distrust_counters(Value condition) {
    const Op* op = strides.definitions.of(condition);
    if (op == nullptr) return;
    if (op->code == Opcode::bit_and || op->code == Opcode::bit_or || op->code == Opcode::bit_not) {
        for (const Value part : op->operands) distrust_counters(part);
    } else if (is_comparison(op->code)) {
        const auto difference =
            strides.form(op->operands[0]).plus(strides.form(op->operands[1]), -1);
        const bool orders = op->code == Opcode::less || op->code == Opcode::less_equal;
        if (!orders && (difference.has_axes() || !may_skip_an_end(difference))) return;
        for (const auto& [term, coefficient] : difference.terms) counters.erase(term);
        memo.clear();
    }
}

/// Whether the difference, by being zero, may single out the first or last value of a counter.
bool Bounds::may_skip_an_end(const Linear& difference) {
    if (difference.terms.size() != 1) return true;
    const auto [term, factor] = *difference.terms.begin();
    const auto counter = counters.find(term);
    if (counter == counters.end() || std::abs(factor) != 1) return true;
    const Affine value = formulas.flat(formulas.number(-difference.constant * factor));
    return counter->second.low == value || counter->second.high == value;
}

/// A pointer that goes on while `p != end` moves by the bytes of an element, and so does its end.
bool Bounds::meets_limit(const CountedLoop& loop) const {
    const std::int64_t step = std::abs(loop.step);
    const Linear length = strides.difference(loop.limit, loop.first);
    const auto is_whole = [&](std::int64_t factor) { return factor % step == 0; };
    return std::has_single_bit(static_cast<std::uint64_t>(step)) && is_whole(length.constant) &&
           std::ranges::all_of(length.axes, is_whole) &&
           std::ranges::all_of(length.terms | std::views::values, is_whole);
}

Interval Bounds::counter_interval(const CountedLoop& loop) {
    const Interval first = interval(loop.first);
    const Interval limit = interval(loop.limit);
    const bool runs_until = loop.test == CountedLoop::Test::until;
    if (!first.is_closed() || !limit.is_closed() || (runs_until && !meets_limit(loop))) return {};
    // Where both ends are known only as those of all instances, neither is sure to come first.
    if (runs_until && first.low != first.high && limit.low != limit.high) return {};
    const std::int64_t short_of = runs_until                              ? std::abs(loop.step)
                                  : loop.test == CountedLoop::Test::up_to ? 0
                                                                          : 1;
    Interval counter = loop.step > 0 ? Interval{first.low, formulas.plus(*limit.high, -short_of)}
                                     : Interval{formulas.plus(*limit.low, short_of), first.high};
    Interval next{formulas.plus(*counter.low, loop.step), formulas.plus(*counter.high, loop.step)};
    must_fit(next, symbols.type(loop.counter));
    if (runs_until) {
        counter.given.facts.insert(loop.step > 0 ? formulas.plus(*limit.low, *first.high, -1)
                                                 : formulas.plus(*first.low, *limit.high, -1));
    }
    for (const Interval& part : {first, limit, next}) counter.rely_on(part);
    counter.is_per_instance |= strides.dependence.of(Values{loop.first, loop.limit}) != 0;
    return counter;
}

/// A counter that stops at `min($col, n)` has the same ends for all instances. For `$col - k`, it
/// says more that it never passes $col.
Interval Bounds::distance_to_counter(Value from, Value counter) {
    const Interval start = interval(from);
    Interval found = sum(start, interval(counter), -1);
    if (!found.is_closed() || !counters.contains(counter) || !loops.contains(counter)) return found;
    const CountedLoop& loop = loops.at(counter);
    if (loop.step < 0 || loop.test == CountedLoop::Test::until) return found;
    const auto tighten = [&](std::optional<Affine>& end, const Op* clamp, bool is_low) {
        for (const Value side : clamp != nullptr ? clamp->operands : Values{}) {
            const Interval gap = sum(start, interval(side), -1);
            if (!gap.is_closed() || formulas.is_flat(*end)) continue;
            const bool stops_short = is_low && loop.test == CountedLoop::Test::before;
            const Affine bound = formulas.plus(is_low ? *gap.low : *gap.high, stops_short ? 1 : 0);
            if (!formulas.is_flat(bound)) continue;
            end = bound;
            found.rely_on(gap);
        }
    };
    tighten(found.low, strides.definitions.of(loop.limit, Opcode::minimum), true);
    tighten(found.high, strides.definitions.of(loop.first, Opcode::maximum), false);
    return found;
}

Interval Bounds::interval(Value value) {
    if (const auto known = memo.find(value); known != memo.end()) return known->second;
    const Type type = symbols.type(value);
    if (!type.is_integer() || type.is_vector() || type.scalar_bytes() < 4) return {};
    Interval found;
    if (const auto counter = counters.find(value); counter != counters.end()) {
        found = counter->second;
    } else if (const Op* cast = strides.definitions.of(value, Opcode::convert);
               cast != nullptr && symbols.type(cast->operands[0]).is_integer() &&
               symbols.type(cast->operands[0]).scalar_bytes() == 8) {
        // `flatten_addresses` goes by the `long` itself, so the cast must lose nothing.
        found = derived(*cast);
    } else if (strides.dependence.of(value) == 0 &&
               sources_of(symbols, strides.definitions, {value}).is_invariant()) {
        const auto number = symbols.integer(value);
        found.low = found.high = formulas.flat(
            number ? formulas.number(*number) : formulas.of_invariant(strides.definitions, value));
        if (type != Scalar::i32) must_fit(found, type);
    } else if (const Op* op = strides.definitions.of(value)) {
        found = derived(*op);
    }
    if (found.given.facts.size() > most_facts) found = {};
    return memo[value] = found;
}

Interval Bounds::derived(const Op& op) {
    const auto operand = [&](int which) { return interval(op.operands[which]); };
    const Type type = symbols.type(op.result());
    const auto number = symbols.integer(op.operands.empty() ? op.result() : op.operands.back());
    const auto point = [&](std::int64_t at) { return between(at, at); };
    const bool shifts_by_constant = number >= 0 && number < 31;
    Interval found;
    switch (op.code) {
    case Opcode::axis:
        found = point(0);
        (*found.low)[op.number] = (*found.high)[op.number] = formulas.number(1);
        return found;
    case Opcode::add:
        // An unsigned sum with a huge constant is a subtraction.
        found = sum(operand(0),
                    number && (type == Scalar::u32 || *number == static_cast<int>(*number))
                        ? point(static_cast<int>(*number))
                        : operand(1),
                    1);
        break;
    case Opcode::subtract: found = distance_to_counter(op.operands[0], op.operands[1]); break;
    case Opcode::negate: found = sum(point(0), operand(0), -1); break;
    case Opcode::multiply:
        if (number > greatest_factor || (number && number < -greatest_factor)) return {};
        found = product(operand(0), operand(1));
        break;
    case Opcode::shift_left:
        if (!shifts_by_constant) return {};
        found = product(operand(0), point(1 << *number));
        break;
    case Opcode::convert: found = operand(0); break;
    case Opcode::minimum:
    case Opcode::maximum: return extreme(op.code, operand(0), operand(1));
    case Opcode::divide: return quotient(operand(0), operand(1));
    case Opcode::shift_right:
        found = operand(0);
        if (!shifts_by_constant || !found.is_closed()) return {};
        found.given.facts.insert(*found.low);
        return quotient(found, point(1 << *number));
    case Opcode::remainder: return modulo(op);
    case Opcode::bit_and:
        if (number >= 0 && number <= INT_MAX) return between(0, *number);
        return {};
    default: return {};
    }
    if (!found.is_closed()) return {};
    must_fit(found, type);
    if (op.code != Opcode::convert) found.given.exact.insert(op.result());
    return found;
}

Interval Bounds::sum(const Interval& a, const Interval& b, int sign) {
    if (!a.is_closed() || !b.is_closed()) return {};
    Interval total{formulas.plus(*a.low, sign > 0 ? *b.low : *b.high, sign),
                   formulas.plus(*a.high, sign > 0 ? *b.high : *b.low, sign)};
    total.rely_on(a);
    total.rely_on(b);
    return total;
}

Interval Bounds::product(Interval a, Interval b) {
    if (!a.is_closed() || !b.is_closed()) return {};
    if (is_invariant(a)) std::swap(a, b);
    if (!is_invariant(b)) return {};
    const Value factor = (*b.low)[3];
    if (!formulas.integer(factor) && formulas.is_flat(*a.low) && formulas.is_flat(*a.high) &&
        a.low != a.high) {
        // A counter's step may have either sign.
        const Value first = formulas.times(*a.low, factor)[3];
        const Value last = formulas.times(*a.high, factor)[3];
        a.low = formulas.flat(formulas.apply(Opcode::minimum, first, last));
        a.high = formulas.flat(formulas.apply(Opcode::maximum, first, last));
        a.rely_on(b);
        return a;
    }
    const bool is_negative = formulas.integer(factor).value_or(0) < 0;
    if (!is_negative && a.low != a.high) a.given.facts.insert(*b.low);
    a.low = formulas.times(*a.low, factor);
    a.high = formulas.times(*a.high, factor);
    if (is_negative) std::swap(a.low, a.high);
    a.rely_on(b);
    return a;
}

/// One side of a minimum is bounded by either operand, and the other only by both.
Interval Bounds::extreme(Opcode code, const Interval& a, const Interval& b) {
    const auto side = [&](const std::optional<Affine>& x, const std::optional<Affine>& y,
                          Opcode which) -> std::optional<Affine> {
        if (x && y)
            return formulas.flat(
                formulas.apply(code, formulas.extremum(*x, which), formulas.extremum(*y, which)));
        if (which == code) return std::nullopt;
        return x ? x : y;
    };
    Interval found{side(a.low, b.low, Opcode::minimum), side(a.high, b.high, Opcode::maximum)};
    found.rely_on(a);
    found.rely_on(b);
    return found;
}

Interval Bounds::quotient(Interval a, const Interval& b) {
    if (!a.is_closed() || !is_invariant(b)) return {};
    a.low = formulas.flat(
        formulas.apply(Opcode::divide, formulas.extremum(*a.low, Opcode::minimum), (*b.low)[3]));
    a.high = formulas.flat(
        formulas.apply(Opcode::divide, formulas.extremum(*a.high, Opcode::maximum), (*b.low)[3]));
    a.given.facts.insert(formulas.plus(*b.low, -1));
    a.rely_on(b);
    return a;
}

Interval Bounds::modulo(const Op& op) {
    Interval found = interval(op.operands[1]);
    if (!found.is_closed()) return {};
    found.given.facts.insert(formulas.plus(*found.low, -1));
    if (symbols.type(op.result()).is_signed()) {
        const Interval dividend = interval(op.operands[0]);
        if (!dividend.low) return {};
        found.rely_on(dividend);
        found.given.facts.insert(*dividend.low);
    }
    found.low = formulas.flat(formulas.number(0));
    found.high = formulas.plus(*found.high, -1);
    return found;
}

Interval Bounds::between(std::int64_t low, std::int64_t high) {
    return {formulas.flat(formulas.number(low)), formulas.flat(formulas.number(high))};
}

bool Bounds::is_invariant(const Interval& interval) const {
    return interval.is_closed() && interval.low == interval.high && formulas.is_flat(*interval.low);
}

/// Keeping every value within an `int` keeps the host's own 64-bit arithmetic from wrapping.
void Bounds::must_fit(Interval& interval, Type type) {
    interval.given.facts.insert(
        formulas.plus(*interval.low, type.is_signed() ? -std::int64_t{INT_MIN} : 0));
    interval.given.facts.insert(
        formulas.plus(formulas.flat(formulas.number(INT_MAX)), *interval.high, -1));
}

bool Bounds::holds_in_any_range(const Affine& fact) const {
    std::optional<std::int64_t> least = formulas.integer(fact[3]);
    for (int axis = 0; axis < 3 && least >= 0; ++axis) {
        const auto factor = formulas.integer(fact[axis]);
        if (!factor || *factor < -greatest_factor) return false;
        *least += std::min<std::int64_t>(*factor, 0) * (INT_MAX - 1);
    }
    return least >= 0;
}

std::optional<Conditions> Bounds::simplified(Conditions conditions) const {
    const auto is_false = [&](const Affine& fact) {
        return formulas.is_flat(fact) && formulas.integer(fact[3]).value_or(0) < 0;
    };
    if (std::ranges::any_of(conditions.facts, is_false)) return std::nullopt;
    std::erase_if(conditions.facts, [&](const Affine& fact) { return holds_in_any_range(fact); });
    return conditions;
}

Footprint Bounds::footprint(const Op& access) {
    Footprint box;
    for (const Value index : address_of(access).indices) box.push_back(interval(index));
    return box;
}

std::optional<Conditions> Bounds::for_order(Value big, Value small, int margin) {
    Interval difference = sum(interval(big), interval(small), -1);
    if (!difference.is_closed()) return std::nullopt;
    difference.given.facts.insert(formulas.plus(*difference.low, -margin));
    return simplified(difference.given);
}

std::optional<Conditions> Bounds::for_between(Interval value, Value size, int turns) {
    const Interval limit = interval(size);
    if (!value.is_closed() || !limit.is_closed() || limit.low != limit.high) return std::nullopt;
    value.rely_on(limit);
    const Affine start = formulas.times(*limit.low, formulas.number(turns));
    value.given.facts.insert(formulas.plus(*value.low, start, -1));
    const Affine end = formulas.times(*limit.low, formulas.number(turns + 1));
    value.given.facts.insert(formulas.plus(formulas.plus(end, *value.high, -1), -1));
    return simplified(value.given);
}

/// A quotient's own ends are those of the whole range. Its dividend tells where it holds.
std::optional<Conditions> Bounds::for_index(Value index, Value extent) {
    Interval whole = interval(index);
    const Op* sum = strides.definitions.of(index, Opcode::add);
    const std::int64_t shift = sum != nullptr ? symbols.integer(sum->operands[1]).value_or(0) : 0;
    const Op* part = strides.definitions.of(shift != 0 ? sum->operands[0] : index);
    const bool divides =
        part != nullptr && (part->code == Opcode::divide || part->code == Opcode::shift_right);
    std::int64_t divisor = divides ? symbols.integer(part->operands[1]).value_or(0) : 0;
    if (divisor > 0 && part->code == Opcode::shift_right) divisor = divisor < 31 ? 1 << divisor : 0;
    const Interval limit = interval(extent);
    if (divisor < 2 || divisor > greatest_factor || std::abs(shift) > greatest_factor ||
        !whole.is_closed() || !is_invariant(limit))
        return for_between(whole, extent);
    const Interval dividend = interval(part->operands[0]);
    const Affine room = formulas.plus(*limit.low, -shift);
    whole.rely_on(limit);
    whole.given.facts.insert(
        {formulas.plus(*dividend.low, shift * divisor), formulas.plus(room, -1),
         formulas.plus(
             formulas.plus(formulas.times(room, formulas.number(divisor)), *dividend.high, -1),
             -1)});
    return simplified(whole.given);
}

std::optional<Conditions> Bounds::for_keeping_bits(Value value, Value mask) {
    Interval own = interval(value);
    const Interval ones = interval(mask);
    if (!own.is_closed() || !is_invariant(ones)) return std::nullopt;
    own.rely_on(ones);
    const Value bits = (*ones.low)[3];
    const Value above_a_gap = formulas.apply(Opcode::bit_and, bits,
                                             formulas.apply(Opcode::add, bits, formulas.number(1)));
    own.given.facts.insert({*own.low, formulas.plus(*ones.low, *own.high, -1),
                            formulas.times(formulas.flat(above_a_gap), formulas.number(-1))});
    return simplified(own.given);
}

std::optional<Conditions> Bounds::for_truth(Value condition, bool truth) {
    if (!sources_of(symbols, strides.definitions, {condition}).is_invariant()) return std::nullopt;
    const Affine one_if_true = formulas.flat(formulas.of_invariant(strides.definitions, condition));
    return simplified({.facts = {truth ? formulas.plus(one_if_true, -1)
                                       : formulas.times(one_if_true, formulas.number(-1))}});
}

std::optional<PassedCheck> Bounds::for_passing(const Op& op) {
    if (op.code == Opcode::in_range) {
        const auto given = sides.empty() ? for_index(op.operands[0], op.operands[1])
                                         : for_index_on_this_side(op.operands[0], op.operands[1]);
        return given ? std::optional(PassedCheck{op.result(), true, *given}) : std::nullopt;
    }
    // Such as that a divisor is not zero, or an image not empty.
    const auto faults = [](const Region& side) {
        return side.ops.back().code == Opcode::fault ||
               std::ranges::any_of(side.ops,
                                   [](const Op& inner) { return inner.has(Call::device_fault); });
    };
    if (op.code != Opcode::branch || faults(op.regions[0]) == faults(op.regions[1]))
        return std::nullopt;
    const bool truth = faults(op.regions[1]);
    const Value condition = op.operands.front();
    const auto given = for_truth(condition, truth);
    return given ? std::optional(PassedCheck{condition, truth, *given}) : std::nullopt;
}

std::optional<Conditions> Bounds::for_counting(const CountedLoop& loop) {
    Interval length = sum(interval(loop.limit), interval(loop.first), -1);
    const Interval counter = counter_interval(loop);
    if (!length.is_closed() || !counter.is_closed()) return std::nullopt;
    length.low = formulas.plus(*length.low, -std::abs(loop.step));
    length.high = formulas.plus(*length.high, std::abs(loop.step));
    must_fit(length, Scalar::i32);
    length.rely_on(counter);
    return simplified(length.given);
}

} // namespace bacon::analysis
