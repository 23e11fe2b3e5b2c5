#pragma once

#include "ir/ir.hh"

namespace bacon::ir {

/// The result of an arithmetic op whose operands are all constants, where every device agrees on
/// it.
[[nodiscard]] std::optional<Constant> evaluate(const Symbols& symbols, const Op& op, Type result);

} // namespace bacon::ir
