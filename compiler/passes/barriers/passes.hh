// The passes for a launch whose instances share local memory or barriers.
#pragma once

#include "context.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Spells each position as a group, which `tile` ops give, and a member of it, which `lane` ops do.
void place_members(ir::Symbols& symbols, Launch& launch);

/// Ensures: the body's own control flow is the same for a whole group, and all else is in pieces.
/// A variable that is declared outside the pieces and used in them is each member's own.
void cut_at_barriers(ir::Symbols& symbols, Launch& launch, Context& context);

} // namespace bacon::passes
