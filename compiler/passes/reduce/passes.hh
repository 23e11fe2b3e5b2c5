// The passes that give `@reduce` its meaning.
#pragma once

#include "analysis/dependence.hh"
#include "context.hh"
#include "passes/launch/launch.hh"
#include "passes/reduce/partial.hh"

namespace bacon::passes {

/// One target of `@reduce`. Each block of the range combines into a copy of it, which is an array
/// of partial results; the host combines the copies in order.
struct Reduction {
    Partial partial;
    ir::MemoryId target;
    std::vector<int> offsets; ///< Of its scalars, from the start of a slot of the target.
    std::int64_t slot_bytes = 0;
    ir::Value slots;
    analysis::Axes owned = 0; ///< Blocks that differ only along these can share a copy.
    ir::MemoryId copies;
    /// With groups, partial results come back in a list instead, each after a word with its slot.
    ir::MemoryId list;
    Location where;
};
using Reductions = std::vector<Reduction>;

[[nodiscard]] inline const Reduction& reduction_of(const Reductions& all, const ir::Op& reduce) {
    return *std::ranges::find(all, reduce.memory, &Reduction::copies);
}

/// Points each `reduce` at the copies of its target.
[[nodiscard]] Reductions lower_reductions(ir::Symbols& symbols, Launch& launch, Host& host,
                                          Context& context);

/// Adds the host code that makes each target's copies, and that combines them into it.
/// Requires: `cut_range`.
void combine_reductions(ir::Symbols& symbols, const Reductions& reductions, Host& host);

} // namespace bacon::passes
