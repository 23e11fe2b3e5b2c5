#pragma once

#include "ir/ir.hh"

namespace bacon {
class Diagnostics;
}

namespace bacon::passes {

/// Whether two accesses are written with the same address.
[[nodiscard]] bool is_same_place(const ir::Op& a, const ir::Op& b);

/// Warns where an instance reads what another writes, with no barrier between. A load and a store
/// must meet in every trial run that makes both, so a race that only some arguments or some data
/// would cause draws no warning. Requires: the kernel is simplified, and has a launch.
void warn_of_races(ir::Kernel& kernel, Diagnostics& diagnostics);

} // namespace bacon::passes
