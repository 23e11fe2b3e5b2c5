#include "analysis/linear.hh"

#include "analysis/loops.hh"

namespace bacon::analysis {

using namespace ir;

namespace {

constexpr std::size_t most_terms = 16;

std::int64_t multiply_add(std::int64_t sum, std::int64_t a, std::int64_t b) {
    return static_cast<std::int32_t>(static_cast<std::uint64_t>(a) * b + sum);
}

} // namespace

Linear Linear::plus(const Linear& other, std::int64_t factor) const {
    Linear sum = *this;
    sum.constant = multiply_add(constant, other.constant, factor);
    for (int axis = 0; axis < 3; ++axis) {
        sum.axes[axis] = multiply_add(axes[axis], other.axes[axis], factor);
    }
    for (const auto& [value, coefficient] : other.terms) {
        sum.terms[value] = multiply_add(sum.terms[value], coefficient, factor);
        if (sum.terms[value] == 0) sum.terms.erase(value);
    }
    return sum;
}

bool Linear::follows(int axis) const {
    Linear expected{.constant = constant};
    expected.axes[axis] = 1;
    return *this == expected;
}

Value compute(Builder& b, const Linear& form) {
    Value sum = b.integer(0);
    for (int axis = 0; axis < 3; ++axis) {
        if (form.axes[axis] != 0)
            sum = b.add(sum, b.multiply(b.axis(axis), b.integer(form.axes[axis])));
    }
    for (const auto& [term, factor] : form.terms)
        sum = b.add(sum, b.multiply(b.convert(term, Scalar::i32), b.integer(factor)));
    return b.add(sum, b.integer(form.constant));
}

Strides::Strides(const Symbols& symbols, const Region& region)
    : definitions(region), dependence(symbols, region), symbols(symbols) {
    walk(region, [&](const Op& op) {
        for (int i = 0; op.code == Opcode::loop && i < std::ssize(op.operands); ++i) {
            const Value step = step_of(symbols, op, i);
            if (step && dependence.of(step) == 0 && dependence.of(op.operands[i]) != 0)
                starts[op.regions.front().parameters[i]] = op.operands[i];
        }
    });
}

const Linear& Strides::form(Value value) const {
    if (const auto known = forms.find(value); known != forms.end()) return known->second;
    std::optional<Linear> linear;
    const Type type = symbols.type(value);
    if (const auto number = symbols.integer(value)) {
        linear = Linear{.constant = static_cast<std::int32_t>(*number)};
    } else if (const Op* op = definitions.of(value)) {
        if (type.is_integer() && type.scalar_bytes() >= 4) linear = expand(*op);
    }
    if (!linear || linear->terms.size() > most_terms) linear = Linear{.terms = {{value, 1}}};
    return forms[value] = *linear;
}

std::optional<Linear> Strides::expand(const Op& op) const {
    const auto operand = [&](int which) -> const Linear& { return form(op.operands[which]); };
    switch (op.code) {
    case Opcode::axis:
    case Opcode::lane: {
        Linear unit;
        unit.axes[op.number] = 1;
        return unit;
    }
    case Opcode::add: return operand(0).plus(operand(1));
    case Opcode::subtract: return operand(0).plus(operand(1), -1);
    case Opcode::negate: return Linear{}.plus(operand(0), -1);
    case Opcode::multiply:
        if (const auto factor = symbols.integer(op.operands[1])) {
            return Linear{}.plus(operand(0), *factor);
        }
        break;
    case Opcode::shift_left:
        if (const auto count = symbols.integer(op.operands[1]); count >= 0 && count < 31) {
            return Linear{}.plus(operand(0), std::int64_t{1} << *count);
        }
        break;
    case Opcode::convert:
        if (const Type from = symbols.type(op.operands[0]);
            from.is_integer() && from.scalar_bytes() >= 4) {
            return operand(0);
        }
        break;
    default: break;
    }
    return std::nullopt;
}

std::optional<std::int64_t> Strides::stride(Value value, int axis) const {
    if (!dependence.varies(value, axis)) return 0;
    const Linear& linear = form(value);
    std::int64_t step = linear.axes[axis];
    for (const auto& [term, coefficient] : linear.terms) {
        if (!dependence.varies(term, axis)) continue;
        const auto inherited =
            starts.contains(term) ? stride(starts.at(term), axis) : stride_of_choice(term, axis);
        if (!inherited) return std::nullopt;
        step = multiply_add(step, *inherited, coefficient);
    }
    // A `long` could still differ in the bits that the form does not see.
    if (step == 0) return std::nullopt;
    return step;
}

/// As of `$row == 0 ? c : c - n`, along $col.
std::optional<std::int64_t> Strides::stride_of_choice(Value value, int axis) const {
    const Op* choice = definitions.of(value, Opcode::select);
    if (choice == nullptr || symbols.type(value) != Scalar::i32 ||
        dependence.varies(choice->operands[0], axis))
        return std::nullopt;
    const auto moves = [&](const auto& term) { return dependence.varies(term.first, axis); };
    const Linear gap = form(choice->operands[1]).plus(form(choice->operands[2]), -1);
    if (gap.axes[axis] != 0 || std::ranges::any_of(gap.terms, moves)) return std::nullopt;
    const std::pair key(value, axis);
    if (!strides_of_choices.contains(key))
        strides_of_choices.emplace(key, stride(choice->operands[1], axis));
    return strides_of_choices.at(key);
}

/// Whether it changes only at the end of a period that the host knows, as `$col / span * 2` does.
bool Strides::mostly_stays(Value value, int axis, int depth) const {
    if (!dependence.varies(value, axis)) return true;
    const Op* op = definitions.of(value);
    if (op == nullptr || op->operands.size() != 2 || kind_of(op->code) != OpKind::arithmetic ||
        depth == 0)
        return false;
    const auto cuts_position = [&](const Op& cut, int side) {
        const Value by = cut.operands[1 - side];
        return stride(cut.operands[side], axis) == 1 && !dependence.varies(by, axis) &&
               !symbols.constant(by);
    };
    if ((op->code == Opcode::divide || op->code == Opcode::shift_right) && cuts_position(*op, 0))
        return true;
    if (const Op* rest = op->code == Opcode::subtract ? definitions.of(op->operands[1]) : nullptr;
        rest != nullptr && (rest->code == Opcode::bit_and || rest->code == Opcode::remainder)) {
        const int side = rest->operands[0] == op->operands[0] ? 0 : 1;
        if (rest->operands[side] == op->operands[0] && cuts_position(*rest, side)) return true;
    }
    return std::ranges::all_of(op->operands,
                               [&](Value part) { return mostly_stays(part, axis, depth - 1); });
}

bool Strides::is_nearby(const Address& address, int axis) const {
    if (address.indices.empty() || address.element_bytes > 4) return false;
    Values others = address.extents;
    others.insert(others.end(), address.indices.begin(), address.indices.end() - 1);
    others.push_back(address.offset);
    return !dependence.varies(others, axis) && !stride(address.indices.back(), axis) &&
           creeps(address.indices.back(), axis);
}

bool Strides::only_creeps(Value index, int axis) const {
    const Linear& sum = form(index);
    int quotients = 0;
    for (const auto& [term, factor] : sum.terms) {
        if (!dependence.varies(term, axis)) continue;
        const Op* op = definitions.of(term);
        if (op == nullptr || (op->code != Opcode::divide && op->code != Opcode::shift_right) ||
            factor != 1 || symbols.integer(op->operands[1]).value_or(0) <= 0 ||
            stride(op->operands[0], axis) != 1)
            return false;
        ++quotients;
    }
    return quotients == 1 && sum.axes[axis] == 0;
}

bool Strides::mostly_follows(Value value, int axis, int depth) const {
    if (const auto step = stride(value, axis)) return std::abs(*step) == 1;
    const Op* op = definitions.of(value);
    if (op == nullptr || op->operands.size() != 2 || depth == 0) return false;
    const bool suits = op->code == Opcode::add || op->code == Opcode::minimum ||
                       op->code == Opcode::maximum ||
                       (op->code == Opcode::remainder && !symbols.constant(op->operands[1]));
    for (int side = 0; side < (op->code == Opcode::remainder ? 1 : 2) && suits; ++side) {
        if (stride(op->operands[1 - side], axis) == 0)
            return mostly_follows(op->operands[side], axis, depth - 1);
    }
    return false;
}

bool Strides::creeps(Value value, int axis, int depth) const {
    if (!dependence.varies(value, axis) || stride(value, axis) == 1) return true;
    const Op* op = definitions.of(value);
    if (op == nullptr || op->operands.empty() || depth == 0) return false;
    const auto goes_on = [&](int which) { return creeps(op->operands[which], axis, depth - 1); };
    const bool by_uniform = !dependence.varies(op->operands.back(), axis);
    switch (op->code) {
    case Opcode::select:
        return goes_on(1) && goes_on(2) &&
               difference(op->operands[1], op->operands[2]).is_constant();
    case Opcode::shift_left: return mostly_stays(value, axis);
    case Opcode::bit_or:
        return (mostly_stays(op->operands[0], axis) || mostly_stays(op->operands[1], axis)) &&
               !symbols.constant(op->operands[1]) && goes_on(0) && goes_on(1);
    case Opcode::add:
    case Opcode::subtract:
    case Opcode::bit_and:
    case Opcode::minimum:
    case Opcode::maximum: return goes_on(0) && goes_on(1);
    case Opcode::divide:
    case Opcode::remainder:
    case Opcode::shift_right:
    case Opcode::convert: return (by_uniform || op->code == Opcode::convert) && goes_on(0);
    case Opcode::bit_xor:
        // As in a butterfly, whose span is mostly longer than a vector.
        return !symbols.constant(op->operands[1]) && goes_on(0) && goes_on(1) &&
               (dependence.of(op->operands[0]) & dependence.of(op->operands[1]) & only(axis)) == 0;
    case Opcode::multiply: {
        // As in `$col / 2 * 2`.
        const Op* quotient = definitions.of(op->operands[0], Opcode::divide);
        return (quotient != nullptr && quotient->operands[1] == op->operands[1] && goes_on(0)) ||
               (symbols.constant(op->operands[1]) && mostly_stays(value, axis));
    }
    default: return false;
    }
}

std::optional<std::int64_t> Strides::stride(const Address& address, int axis) const {
    auto bytes = stride(address.offset, axis);
    std::optional<std::int64_t> unit = address.element_bytes;
    for (auto i = std::ssize(address.indices) - 1; i >= 0 && bytes; --i) {
        const auto step = stride(address.indices[i], axis);
        if (!step || (*step != 0 && !unit)) return std::nullopt;
        *bytes += *step * unit.value_or(0);
        const std::int64_t extent = symbols.integer(address.extents[i]).value_or(0);
        unit = unit && extent > 0 && extent <= longest_short_axis ? std::optional(*unit * extent)
                                                                  : std::nullopt;
    }
    return !dependence.varies(address.extents, axis) ? bytes : std::nullopt;
}

Linear Strides::difference(Value a, Value b) const {
    Linear apart = form(a).plus(form(b), -1);
    const auto terms = apart.terms;
    for (const auto& [first, times] : terms) {
        for (const auto& [second, other_times] : terms) {
            const Op* larger = definitions.of(first, Opcode::multiply);
            const Op* smaller = definitions.of(second, Opcode::multiply);
            if (larger == nullptr || smaller == nullptr || times != -other_times) continue;
            for (int i = 0; i < 4 && apart.terms.contains(first) && apart.terms.contains(second);
                 ++i) {
                const Value factor = larger->operands[i / 2];
                const Linear step =
                    form(larger->operands[1 - i / 2]).plus(form(smaller->operands[1 - i % 2]), -1);
                if (factor != smaller->operands[i % 2] || !step.is_constant()) continue;
                apart.terms.erase(first);
                apart.terms.erase(second);
                apart = apart.plus(Linear{}.plus(form(factor), step.constant), times);
            }
        }
    }
    return apart;
}

bool is_triangular(const Strides& strides, const CountedLoop& loop, int axis) {
    const auto moves = [&](Value end) { return (strides.dependence.of(end) & only(axis)) != 0; };
    const auto is_clamped = [&](Value end) { return moves(end) && !strides.stride(end, axis); };
    if (moves(loop.first) == moves(loop.limit) &&
        !(is_clamped(loop.first) && is_clamped(loop.limit)))
        return false;
    return strides.creeps(loop.first, axis) && strides.creeps(loop.limit, axis);
}

std::optional<int> seam_of(const Strides& strides, const Op& branch) {
    const auto loads = [](const Region& side) { return contains(side, Opcode::load); };
    const Op* test =
        branch.code == Opcode::branch ? strides.definitions.of(branch.operands.front()) : nullptr;
    if (test == nullptr || (test->code != Opcode::less && test->code != Opcode::less_equal) ||
        !std::ranges::all_of(branch.regions, loads))
        return std::nullopt;
    for (int axis = 0; axis < 3; ++axis) {
        const auto left = strides.stride(test->operands[0], axis);
        const auto right = strides.stride(test->operands[1], axis);
        if (strides.dependence.of(test->operands) == only(axis) && left && right &&
            std::abs(*left - *right) == 1)
            return axis;
    }
    return std::nullopt;
}

} // namespace bacon::analysis
