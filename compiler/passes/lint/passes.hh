// Finds mistakes in a kernel that has been simplified. Nothing here changes it.
#pragma once

#include "ir/ir.hh"

namespace bacon {
class Diagnostics;
}

namespace bacon::passes {

/// Reports misuses of `@reduce`, and warns of updates that need one.
void lint(const ir::Symbols& symbols, const ir::Op& launch, Diagnostics& diagnostics);

/// Warns where an instance reads what another writes, with no barrier between. A load and a store
/// must meet in every trial run that makes both, so a race that only some arguments or some data
/// would cause draws no warning.
void warn_of_races(const ir::Kernel& kernel, const ir::Op& launch, Diagnostics& diagnostics);

} // namespace bacon::passes
