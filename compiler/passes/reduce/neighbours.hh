// Scattered sums whose slots lie side by side, as those of a cell's corners or a force's components
// do, take one load and one store between them.
#pragma once

#include "passes/reduce/passes.hh"

namespace bacon::passes {

/// Statements that an instance may make together, at the last of them.
struct NeighbouringUpdates {
    std::vector<ir::Label> by_slot; ///< Each has the slot after that of the one before.
    ir::Label last;
};

/// Puts each of the `candidates` that is a plain sum in one such run, if only by itself. With
/// `passes_checks`, an update may wait until after a check that follows it.
[[nodiscard]] std::vector<NeighbouringUpdates>
find_neighbouring_updates(const ir::Symbols& symbols, const ir::Region& body,
                          const Reductions& reductions, const std::set<ir::Label>& candidates,
                          bool passes_checks);

/// Adds the terms, which have one type, to the scalars that start at `first`.
void add_side_by_side(ir::Builder& builder, const ir::Address& first, const ir::Values& terms);

} // namespace bacon::passes
