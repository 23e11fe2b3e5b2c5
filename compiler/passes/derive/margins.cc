#include "passes/derive/margins.hh"

namespace bacon::passes::derive {

using analysis::Linear;

Margins::Margins(Builder& builder, Source& source, const Scatter& scatter, const Slice& slice)
    : b(builder), source(source), scatter(scatter), col(scatter.rank - 1) {
    for (const Op* op : slice.ops())
        if (is_pure(*op) && op->operands.size() == 2 && b.type(op->operands[0]) == Scalar::i32)
            decide(*op);
}

Linear Margins::form_of(Value value) const {
    Linear form = source.accesses.strides.form(value);
    for (const auto& [idle, inside] : forms)
        if (const auto term = form.terms.extract(idle)) form = form.plus(inside, term.mapped());
    return form;
}

void Margins::decide(const Op& op) {
    const bool picks = op.code == Opcode::minimum || op.code == Opcode::maximum;
    const bool compares = op.code == Opcode::less || op.code == Opcode::less_equal;
    const std::array sides{form_of(op.operands[0]), form_of(op.operands[1])};
    // A clamp of the row costs nothing in a loop along it, but a test of the row is a branch.
    const auto moves = [&](const Linear& side) {
        return side.axes[0] != 0 || (compares && side.has_axes());
    };
    if (moves(sides[0]) == moves(sides[1])) return;
    const std::size_t position = moves(sides[0]) ? 0 : 1;
    if (op.code == Opcode::remainder && position == 0) {
        const auto is_added = [&](const auto& term) {
            return sides[0].terms.contains(term.first) &&
                   sides[0].terms.at(term.first) == term.second;
        };
        const int turns = !sides[1].terms.empty() && std::ranges::all_of(sides[1].terms, is_added);
        const Linear inside = sides[0].plus(sides[1], -turns);
        if (!require(inside, {}, 0) || !require(sides[1], inside, 1) || !require(sides[0], {}, 0))
            return;
        outcomes[&op] = {.turns = turns};
        forms[op.result()] = inside;
    } else if (picks || compares) {
        // A position mostly lies beyond a number, and short of a size.
        const std::size_t greater = sides[1 - position].is_constant() ? position : 1 - position;
        const bool may_tie = picks || op.code == (greater == 0 ? Opcode::less : Opcode::less_equal);
        if (!require(sides[greater], sides[1 - greater], may_tie ? 0 : 1)) return;
        outcomes[&op] = {.greater = greater};
        if (picks) forms[op.result()] = sides[op.code == Opcode::maximum ? greater : 1 - greater];
    }
}

bool Margins::require(const Linear& greater, const Linear& lesser, int gap) {
    const auto above = scatter.affine(source.accesses, greater);
    const auto below = scatter.affine(source.accesses, lesser);
    if (!above || !below) return false;
    orders.push_back(
        {{*above, source.on_host(above->rest)}, {*below, source.on_host(below->rest)}, gap});
    return true;
}

void Margins::narrow(Values point, const std::map<int, int>& lengths, Value& first, Value& end) {
    point[col] = b.integer(0);
    const auto wide = [&](std::int64_t number) { return b.integer(number, Scalar::i64); };
    Value low = b.convert(first, Scalar::i64);
    Value high = b.convert(end, Scalar::i64);
    const auto keep_from_below_zero = [&](Value start, std::int64_t slope) {
        const Value step = wide(std::abs(slope));
        if (slope > 0)
            low = b.maximum(low, b.divide(b.subtract(wide(slope - 1), start), step));
        else if (slope < 0)
            high = b.minimum(high, b.divide(b.add(start, step), step));
        else
            high = b.select(b.less(start, wide(0)), wide(0), high);
    };
    for (const auto& [greater, lesser, gap] : orders) {
        // The most that the block moves the sides together, and apart.
        std::int64_t closer = 0;
        std::int64_t higher = 0;
        std::int64_t lower = 0;
        for (const auto& [variable, length] : lengths) {
            const std::int64_t up = greater.sum.factors[variable] * (length - 1);
            const std::int64_t down = -lesser.sum.factors[variable] * (length - 1);
            closer += std::max<std::int64_t>(-up - down, 0);
            higher += std::max<std::int64_t>(up, 0);
            lower += std::max<std::int64_t>(down, 0);
        }
        const Value above = b.convert(source.at(greater.sum, greater.rest, point), Scalar::i64);
        const Value below = b.convert(source.at(lesser.sum, lesser.rest, point), Scalar::i64);
        const std::int64_t rise = greater.sum.factors[col];
        const std::int64_t fall = -lesser.sum.factors[col];
        keep_from_below_zero(b.subtract(b.subtract(above, below), wide(gap + closer)), rise + fall);
        // Neither side may wrap around.
        if (rise > 0 || higher > 0)
            keep_from_below_zero(b.subtract(wide(INT32_MAX - higher), above), -rise);
        if (fall > 0 || lower > 0)
            keep_from_below_zero(b.subtract(below, wide(INT32_MIN + lower)), -fall);
    }
    first = b.convert(b.minimum(low, b.convert(end, Scalar::i64)), Scalar::i32);
    end = b.convert(b.maximum(high, b.convert(first, Scalar::i64)), Scalar::i32);
}

Value Margins::settle(const Op& op, const Values& operands) {
    const auto found = outcomes.find(&op);
    if (found == outcomes.end()) return {};
    const auto [greater, turns] = found->second;
    switch (op.code) {
    case Opcode::remainder:
        return b.subtract(operands[0], b.multiply(operands[1], b.integer(turns)));
    case Opcode::maximum: return operands[greater];
    case Opcode::minimum: return operands[1 - greater];
    default: return b.boolean(greater == 1);
    }
}

} // namespace bacon::passes::derive
