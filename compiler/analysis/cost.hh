#pragma once

#include "ir/ir.hh"

namespace bacon::analysis {

inline constexpr int cost_of_a_division = 9;
/// Up to this many scalars apart, moving everything and shuffling beats a gather or a scatter.
inline constexpr int widest_dense_step = 4;

/// What one lane can move at once, to be transposed with the others'.
inline constexpr int bytes_of_a_quad = 16;

/// Choosing between more values than this costs more than a branch that is seldom taken.
constexpr std::size_t most_cheap_blends = 4;

/// Roughly how many additions a pure op costs, on one scalar or in one register.
[[nodiscard]] int cost_of(const ir::Symbols& symbols, const ir::Op& op);

/// Whether the op is a function whose last bits may differ between scalars and vectors.
[[nodiscard]] bool rounds_its_own_way(const ir::Symbols& symbols, const ir::Op& op);

/// Whether an access gives or takes 8 or 16 bits, other than as the fields of a word.
[[nodiscard]] bool moves_narrow_lanes(const ir::Symbols& symbols, const ir::Op& access);

/// Whether a region is safe to run when it is not wanted, and cheaper to run than to branch around.
[[nodiscard]] bool is_cheaper_than_a_branch(const ir::Symbols& symbols, const ir::Region& region);

} // namespace bacon::analysis
