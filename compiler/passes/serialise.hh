#pragma once

#include "ir/ir.hh"

namespace bacon::passes {

/// Turns each launch into loops on the host, in serial order: the oracle.
void serialise(ir::Symbols& symbols, ir::Function& function, bool has_steps);

} // namespace bacon::passes
