#include "passes/bounds.hh"

#include "analysis/slice.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

constexpr std::size_t most_facts = 100;
/// A greater factor is likely part of a hash, which is meant to wrap.
constexpr std::int64_t greatest_factor = 1 << 16;

} // namespace

void Bounds::Interval::rely_on(const Interval& other) {
    facts.insert(other.facts.begin(), other.facts.end());
    exact.insert(other.exact.begin(), other.exact.end());
    is_per_instance = is_per_instance || other.is_per_instance;
}

Bounds::Bounds(Kernel& kernel, Plan& plan)
    : strides(kernel, *plan.fast), kernel(kernel), plan(plan), host(kernel) {
    host.where = plan.where;
}

void Bounds::for_each_op(const std::function<void(const Op&)>& visitor) {
    extend(host, plan.before, [&] { visit(*plan.fast, nullptr, visitor); });
}

void Bounds::visit(const Region& region, const Op* owner,
                   const std::function<void(const Op&)>& visitor) {
    const auto loop = owner != nullptr ? analysis::counted(kernel, *owner) : std::nullopt;
    const auto outer = counters;
    for (const Op& op : region.ops) {
        visitor(op);
        if (op.regions.empty()) continue;
        const bool is_guard = loop && &op == &region.ops[loop->guard];
        const auto trusted = counters;
        if (op.code == Opcode::branch && !is_guard) distrust_counters(op.operands.front());
        for (const Region& inner : op.regions) visit(inner, &op, visitor);
        if (is_guard) counters[loop->counter] = counter_interval(*loop);
        if (!is_guard && !analysis::leaving_side(op)) counters = trusted;
        memo.clear();
    }
    counters = outer;
    memo.clear();
}

/// Code that tests a counter, as in `if (k > 0) x = a[k - 1]`, may be wrong for some of its values.
/// A proof would then fail at run time, and cost the launch its fast body.
void Bounds::distrust_counters(Value condition) {
    const Op* op = strides.definitions.of(condition);
    if (op == nullptr) return;
    if (op->code == Opcode::bit_and || op->code == Opcode::bit_or || op->code == Opcode::bit_not) {
        for (const Value part : op->operands) distrust_counters(part);
    } else if (op->code >= Opcode::equal && op->code <= Opcode::less_equal) {
        const auto difference =
            strides.form(op->operands[0]).plus(strides.form(op->operands[1]), -1);
        if (difference.has_axes() && op->code <= Opcode::not_equal) return;
        for (const auto& [term, coefficient] : difference.terms) counters.erase(term);
        memo.clear();
    }
}

Bounds::Interval Bounds::counter_interval(const CountedLoop& loop) {
    const Interval first = interval(loop.first);
    const Interval limit = interval(loop.limit);
    const bool runs_until = loop.test == CountedLoop::Test::until;
    if (!first.is_closed() || !limit.is_closed() || (runs_until && std::abs(loop.step) != 1))
        return {};
    const int short_of = loop.test == CountedLoop::Test::up_to ? 0 : 1;
    Interval counter = loop.step > 0 ? Interval{first.low, plus(*limit.high, -short_of)}
                                     : Interval{plus(*limit.low, short_of), first.high};
    Interval next{plus(*counter.low, loop.step), plus(*counter.high, loop.step)};
    must_fit(next, kernel.type(loop.counter));
    if (runs_until) {
        counter.facts.insert(loop.step > 0 ? plus(*limit.low, *first.high, -1)
                                           : plus(*first.low, *limit.high, -1));
    }
    for (const Interval& part : {first, limit, next}) counter.rely_on(part);
    counter.is_per_instance |= strides.dependence.of(Values{loop.first, loop.limit}) != 0;
    return counter;
}

Bounds::Interval Bounds::interval(Value value) {
    if (const auto known = memo.find(value); known != memo.end()) return known->second;
    const Type type = kernel.type(value);
    if (!type.is_integer() || type.is_vector() || type.scalar_bytes() < 4) return {};
    Interval found;
    if (const auto counter = counters.find(value); counter != counters.end()) {
        found = counter->second;
    } else if (const Op* cast = strides.definitions.of(value, Opcode::convert);
               cast != nullptr && kernel.type(cast->operands[0]).is_integer() &&
               kernel.type(cast->operands[0]).scalar_bytes() == 8) {
        // `flatten_addresses` goes by the `long` itself, so the cast must lose nothing.
        found = derived(*cast);
    } else if (strides.dependence.of(value) == 0 &&
               analysis::sources_of(kernel, strides.definitions, {value}).is_invariant()) {
        const Value same = analysis::recompute(host, strides.definitions, value, on_host);
        found = exactly(constant(host.convert(same, Scalar::i64)));
        if (type != Scalar::i32) must_fit(found, type);
    } else if (const Op* op = strides.definitions.of(value)) {
        found = derived(*op);
    }
    if (found.facts.size() > most_facts) found = {};
    return memo[value] = found;
}

Bounds::Interval Bounds::derived(const Op& op) {
    const auto operand = [&](int which) { return interval(op.operands[which]); };
    const Type type = kernel.type(op.result());
    const auto number = kernel.integer(op.operands.empty() ? op.result() : op.operands.back());
    const auto point = [&](std::int64_t at) { return exactly(constant(wide(at))); };
    const bool shifts_by_constant = number >= 0 && number < 31;
    Interval found;
    switch (op.code) {
    case Opcode::axis:
        found = point(0);
        (*found.low)[op.number] = (*found.high)[op.number] = wide(1);
        return found;
    case Opcode::add:
        // An unsigned sum with a huge constant is a subtraction.
        found =
            sum(operand(0),
                number && type == Scalar::u32 ? point(static_cast<int>(*number)) : operand(1), 1);
        break;
    case Opcode::subtract: found = sum(operand(0), operand(1), -1); break;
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
        found.facts.insert(*found.low);
        return quotient(found, point(1 << *number));
    case Opcode::remainder: return modulo(op);
    case Opcode::bit_and:
        if (number >= 0 && number <= INT_MAX) return {constant(wide(0)), constant(wide(*number))};
        return {};
    default: return {};
    }
    if (!found.is_closed()) return {};
    must_fit(found, type);
    if (op.code != Opcode::convert) found.exact.insert(op.result());
    return found;
}

Bounds::Interval Bounds::sum(const Interval& a, const Interval& b, int sign) {
    if (!a.is_closed() || !b.is_closed()) return {};
    Interval total{plus(*a.low, sign > 0 ? *b.low : *b.high, sign),
                   plus(*a.high, sign > 0 ? *b.high : *b.low, sign)};
    total.rely_on(a);
    total.rely_on(b);
    return total;
}

Bounds::Interval Bounds::product(Interval a, Interval b) {
    if (!a.is_closed() || !b.is_closed()) return {};
    if (a.low == a.high && is_flat(*a.low)) std::swap(a, b);
    if (b.low != b.high || !is_flat(*b.low)) return {};
    const Value factor = (*b.low)[3];
    const bool is_negative = kernel.integer(factor).value_or(0) < 0;
    if (!is_negative && a.low != a.high) a.facts.insert(*b.low);
    a.low = times(*a.low, factor);
    a.high = times(*a.high, factor);
    if (is_negative) std::swap(a.low, a.high);
    a.rely_on(b);
    return a;
}

/// One side of a minimum is bounded by either operand, and the other only by both.
Bounds::Interval Bounds::extreme(Opcode code, const Interval& a, const Interval& b) {
    const auto side = [&](const std::optional<Affine>& x, const std::optional<Affine>& y,
                          Opcode which) -> std::optional<Affine> {
        if (x && y) return constant(host.apply(code, {extremum(*x, which), extremum(*y, which)}));
        if (which == code) return std::nullopt;
        return x ? x : y;
    };
    Interval found{side(a.low, b.low, Opcode::minimum), side(a.high, b.high, Opcode::maximum)};
    found.rely_on(a);
    found.rely_on(b);
    return found;
}

Bounds::Interval Bounds::quotient(Interval a, const Interval& b) {
    if (!a.is_closed() || !b.is_closed() || b.low != b.high || !is_flat(*b.low)) return {};
    a.low = constant(host.divide(extremum(*a.low, Opcode::minimum), (*b.low)[3]));
    a.high = constant(host.divide(extremum(*a.high, Opcode::maximum), (*b.low)[3]));
    a.facts.insert(plus(*b.low, -1));
    a.rely_on(b);
    return a;
}

Bounds::Interval Bounds::modulo(const Op& op) {
    Interval found = interval(op.operands[1]);
    if (!found.is_closed()) return {};
    found.facts.insert(plus(*found.low, -1));
    if (kernel.type(op.result()).is_signed()) {
        const Interval dividend = interval(op.operands[0]);
        if (!dividend.low) return {};
        found.rely_on(dividend);
        found.facts.insert(*dividend.low);
    }
    found.low = constant(wide(0));
    found.high = plus(*found.high, -1);
    return found;
}

/// Keeping every value within an `int` keeps the host's own 64-bit arithmetic from wrapping.
void Bounds::must_fit(Interval& interval, Type type) {
    interval.facts.insert(plus(*interval.low, type.is_signed() ? -std::int64_t{INT_MIN} : 0));
    interval.facts.insert(plus(constant(wide(INT_MAX)), *interval.high, -1));
}

bool Bounds::holds_in_any_range(const Affine& fact) const {
    std::optional<std::int64_t> least = kernel.integer(fact[3]);
    for (int axis = 0; axis < 3 && least >= 0; ++axis) {
        const auto factor = kernel.integer(fact[axis]);
        if (!factor || *factor < -greatest_factor) return false;
        *least += std::min<std::int64_t>(*factor, 0) * (INT_MAX - 1);
    }
    return least >= 0;
}

bool Bounds::commit(const Interval& interval) {
    for (const Affine& fact : interval.facts) {
        if (is_flat(fact) && kernel.integer(fact[3]).value_or(0) < 0) return false;
    }
    for (const Affine& fact : interval.facts) {
        if (!holds_in_any_range(fact) && required.insert(fact).second) {
            call(host, "grid.require", {fact.begin(), fact.end()});
        }
    }
    exact.insert(interval.exact.begin(), interval.exact.end());
    return true;
}

bool Bounds::require_order(Value big, Value small, int margin) {
    Interval difference = sum(interval(big), interval(small), -1);
    if (!difference.is_closed()) return false;
    difference.facts.insert(plus(*difference.low, -margin));
    return commit(difference);
}

bool Bounds::require_between(Value value, Value size, int low) {
    Interval found = interval(value);
    const Interval limit = interval(size);
    if (!found.is_closed() || !limit.is_closed() || limit.low != limit.high) return false;
    found.rely_on(limit);
    found.facts.insert(plus(*found.low, times(*limit.low, wide(low)), -1));
    found.facts.insert(plus(plus(times(*limit.low, wide(low + 1)), *found.high, -1), -1));
    return commit(found);
}

bool Bounds::require_counted(const CountedLoop& loop) {
    Interval length = sum(interval(loop.limit), interval(loop.first), -1);
    const Interval counter = counter_interval(loop);
    if (!length.is_closed() || !counter.is_closed()) return false;
    length.low = plus(*length.low, -std::abs(loop.step));
    length.high = plus(*length.high, std::abs(loop.step));
    must_fit(length, Scalar::i32);
    length.rely_on(counter);
    return commit(length);
}

Bounds::Affine Bounds::plus(Affine a, const Affine& b, int sign) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        a[i] = host.apply(sign > 0 ? Opcode::add : Opcode::subtract, {a[i], b[i]});
    }
    return a;
}

Bounds::Affine Bounds::plus(const Affine& a, std::int64_t number) {
    return plus(a, constant(wide(number)));
}

Bounds::Affine Bounds::times(Affine a, Value factor) {
    for (Value& part : a) part = host.multiply(part, factor);
    return a;
}

Value Bounds::extremum(const Affine& form, Opcode which) {
    Value total = form[3];
    for (int axis = 0; axis < plan.rank; ++axis) {
        const Value last = host.add(host.convert(plan.sizes[axis], Scalar::i64), wide(-1));
        total = host.add(total, host.apply(which, {wide(0), host.multiply(form[axis], last)}));
    }
    return total;
}

} // namespace bacon::passes
