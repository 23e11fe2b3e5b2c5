// The parts of `choose` that deal with a register tile's operands.
#pragma once

#include "passes/schedule/passes.hh"

namespace bacon::passes {

/// The loads that can be copied ahead of the tile's loop. Requires: there is a fast body.
[[nodiscard]] std::vector<Operand> find_operands(const ir::Symbols& symbols, const Launch& launch,
                                                 const Schedule& schedule, Context& context);

/// What each simt work-item computes, and how many share their operands through local memory.
struct Staging {
    ir::Tile tile{1, 1, 1};
    ir::Tile group{1, 1, 1};
};

[[nodiscard]] std::optional<Staging> find_staging(const ir::Symbols& symbols, const Launch& launch,
                                                  const Schedule& schedule);

} // namespace bacon::passes
