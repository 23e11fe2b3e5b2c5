// How large an integer can be, by the types and the constants that it is made from.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

struct Range {
    std::int64_t low, high;

    [[nodiscard]] bool holds(const Range& other) const {
        return low <= other.low && other.high <= high;
    }
    [[nodiscard]] Range with(const Range& other) const {
        return {std::min(low, other.low), std::max(high, other.high)};
    }
};

[[nodiscard]] Range range_of(ir::Type type);
/// Of an op's exact result. With one operand, `b` repeats `a`.
[[nodiscard]] std::optional<Range> range_of(ir::Opcode code, const Range& a, const Range& b);
/// Nothing unless the value is sure to stay within `limit`.
[[nodiscard]] std::optional<Range> range_within(const ir::Symbols& symbols,
                                                const ir::Definitions& definitions, ir::Value value,
                                                const Range& limit);

} // namespace bacon::analysis
