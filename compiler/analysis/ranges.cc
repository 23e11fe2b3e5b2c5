#include "analysis/ranges.hh"

#include <bit>

namespace bacon::analysis {

using namespace ir;

namespace {

/// The least and greatest result, of an operation that has them at its operands' ends.
template <class Operation>
Range at_corners(const Range& a, const Range& b, const Operation& operation) {
    const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                          operation(a.high, b.low), operation(a.high, b.high)});
    return {low, high};
}

/// The same as `range_of`, for operands of any size.
std::optional<Range> range_of_words(Opcode code, const Range& a, const Range& b) {
    const bool is_by_constant = b.low == b.high && b.low > 0;
    if (code == Opcode::bit_and && b.low >= 0) return Range{0, b.high};
    if (code == Opcode::remainder && is_by_constant && a.low >= 0) return Range{0, b.low - 1};
    if (code == Opcode::shift_right && is_by_constant && b.low < 32)
        return Range{a.low >> b.low, a.high >> b.low};
    if (code == Opcode::multiply && !range_of(Scalar::i32).holds(a.with(b))) return std::nullopt;
    return range_of(code, a, b);
}

/// Nothing if it may be beyond 32 bits, or is no integer.
std::optional<Range> range_of_value(const Symbols& symbols, const Definitions& definitions,
                                    Value value, int depth) {
    const Type type = symbols.type(value);
    if (type.is_bool()) return Range{0, 1};
    if (!type.is_integer()) return std::nullopt;

    const bool is_long = type.scalar_bytes() == 8;
    const Range room = range_of(is_long ? integer_of(4, type.is_signed()) : type);
    std::optional<Range> range;
    if (const auto number = symbols.integer(value)) {
        range = {*number, *number};
    } else if (definitions.of(value, Opcode::extent) != nullptr) {
        range = {0, room.high};
    } else if (const Op* op =
                   depth > 0 && type.scalar_bytes() >= 4 ? definitions.of(value) : nullptr;
               op != nullptr && kind_of(op->code) == OpKind::arithmetic) {
        const auto of = [&](Value part) {
            return range_of_value(symbols, definitions, part, depth - 1);
        };
        const auto a = of(op->operands[op->code == Opcode::select ? 1 : 0]);
        const auto b = op->operands.size() > 1 ? of(op->operands.back()) : a;
        if (b && (a || op->code == Opcode::bit_and))
            range = range_of_words(op->code, a.value_or(Range{-1, 0}), *b);
    }
    if (range && room.holds(*range)) return range;
    return is_long ? std::nullopt : std::optional(room);
}

} // namespace

Range range_of(Type type) {
    const std::int64_t count = std::int64_t{1} << type.scalar_bits();
    return type.is_signed() ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

std::optional<Range> range_of(Opcode code, const Range& a, const Range& b) {
    using Number = std::int64_t;
    const bool is_shift = b.low == b.high && b.low >= 0 && b.low < 16;
    const bool are_natural = a.low >= 0 && b.low >= 0;
    const auto all_bits =
        static_cast<Number>(std::bit_ceil<std::uint64_t>(are_natural ? a.with(b).high + 1 : 1)) - 1;
    switch (code) {
    case Opcode::add: return at_corners(a, b, std::plus());
    case Opcode::subtract: return at_corners(a, b, std::minus());
    case Opcode::multiply: return at_corners(a, b, std::multiplies());
    case Opcode::negate: return Range{-a.high, -a.low};
    case Opcode::minimum: return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Opcode::maximum: return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Opcode::select: return a.with(b);
    case Opcode::convert: return a;
    default: break;
    }
    if (code == Opcode::divide && b.low == b.high && b.low > 0)
        return at_corners(a, b, std::divides());
    if (code == Opcode::remainder && b.low == b.high && b.low > 0)
        return Range{a.low < 0 ? 1 - b.low : 0, b.low - 1};
    if (code == Opcode::shift_left && is_shift) return Range{a.low << b.low, a.high << b.low};
    if (code == Opcode::shift_right && is_shift) return Range{a.low >> b.low, a.high >> b.low};
    if (code == Opcode::bit_and && are_natural) return Range{0, std::min(a.high, b.high)};
    if ((code == Opcode::bit_or || code == Opcode::bit_xor) && are_natural)
        return Range{0, all_bits};
    return std::nullopt;
}

std::optional<Range> range_within(const Symbols& symbols, const Definitions& definitions,
                                  Value value, const Range& limit) {
    constexpr int deepest = 8;
    const auto range = range_of_value(symbols, definitions, value, deepest);
    return range && limit.holds(*range) ? range : std::nullopt;
}

} // namespace bacon::analysis
