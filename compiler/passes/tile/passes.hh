// The passes that make one variant's work-item out of a plan.
#pragma once

#include "passes/lanes/passes.hh"
#include "passes/tile/plan.hh"

namespace bacon::passes {

/// Runs the passes of `lanes/`.
using Vectorise = std::function<void(ir::Function&, const Layout&)>;

/// Puts the bodies in the loops of a work-item.
[[nodiscard]] ir::Function build_work_item(ir::Symbols& symbols, const Plan& plan, int variant,
                                           const Vectorise& vectorise);

/// Puts vector loops in front of each loop that is marked to be spread over lanes. With
/// `joins_nests`, lanes keep their sums through the loops around it, where those only hand them on.
void spread_loops(ir::Symbols& symbols, ir::Function& function, int lanes,
                  const Vectorise& vectorise, bool joins_nests);

/// Ensures: each access has only a byte offset, or that and one vector of indices.
void flatten_addresses(ir::Symbols& symbols, ir::Function& function);

/// Ensures: no integer division traps and no conversion overflows, as OpenCL C's would.
void guard_arithmetic(ir::Symbols& symbols, ir::Function& function, int lanes);

} // namespace bacon::passes
