// Chooses the loops that become functions.
#pragma once

#include "ir/walk.hh"
#include "passes/functions/passes.hh"

namespace bacon::passes {

/// The loops that are to be functions, none inside another, each with the variables that it takes
/// along. Those are declared earlier in its region.
using WorthyLoops = std::map<ir::Label, std::set<ir::MemoryId>>;

[[nodiscard]] WorthyLoops find_worthy_loops(const ir::Symbols& symbols, ir::Function& work_item,
                                            FunctionSettings settings);

} // namespace bacon::passes
