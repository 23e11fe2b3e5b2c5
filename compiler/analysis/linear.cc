#include "analysis/linear.hh"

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

Strides::Strides(const Symbols& symbols, const Region& region)
    : definitions(region), dependence(symbols, region), symbols(symbols) {}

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
    if ((dependence.of(value) & only(axis)) == 0) return 0;
    const Linear& linear = form(value);
    for (const auto& [term, coefficient] : linear.terms) {
        if ((dependence.of(term) & only(axis)) != 0) return std::nullopt;
    }
    // A `long` could still differ in the bits that the form does not see.
    if (linear.axes[axis] == 0) return std::nullopt;
    return linear.axes[axis];
}

std::optional<std::int64_t> Strides::stride(const Address& address, int axis) const {
    auto bytes = stride(address.offset, axis);
    for (std::size_t i = 0; i < address.indices.size() && bytes; ++i) {
        const auto step = stride(address.indices[i], axis);
        if (!step || (*step != 0 && i + 1 < address.indices.size())) return std::nullopt;
        *bytes += *step * address.element_bytes;
    }
    return (dependence.of(address.extents) & only(axis)) == 0 ? bytes : std::nullopt;
}

} // namespace bacon::analysis
