// Tells whether pieces of code do the same, but with other values and memories.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// An op and all that is inside it. Where two have the same key, their lists correspond.
struct Shape {
    std::vector<std::int64_t> key;
    std::vector<ir::Op*> ops;
    /// The uses of values from outside, and of constants that might as well be such values.
    std::vector<ir::Value*> inputs;
};

/// The key leaves out `never_wraps` and `in_bounds`, and the order of operands that commute.
[[nodiscard]] Shape shape_of(const ir::Symbols& symbols, ir::Op& root);

} // namespace bacon::analysis
