#pragma once

#include "ir/program.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

/// Adds a launch to the program, and then whatever the host may run in its place.
void compile_with_alternatives(ir::Program& program, Outlined outlined, Context& context);

} // namespace bacon::passes
