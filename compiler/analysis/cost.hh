#pragma once

#include "ir/ir.hh"

namespace bacon::analysis {

/// Choosing between more values than this costs more than a branch that is seldom taken.
constexpr std::size_t most_cheap_blends = 4;

/// Roughly how many additions a pure op costs, on one scalar or in one register.
[[nodiscard]] int cost_of(const ir::Symbols& symbols, const ir::Op& op);

/// Whether a region is safe to run when it is not wanted, and cheaper to run than to branch around.
[[nodiscard]] bool is_cheaper_than_a_branch(const ir::Symbols& symbols, const ir::Region& region);

} // namespace bacon::analysis
