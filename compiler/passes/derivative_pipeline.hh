// Derivatives. They are taken before anything is planned, and leave ordinary code behind.
#pragma once

#include "passes/runner.hh"

namespace bacon::passes {

[[nodiscard]] bool has_derivatives(const ir::Function& host);

/// Replaces each `vary` and its `slope` with code that computes the derivative, or reports why it
/// cannot. Requires: views, `privatise`, and that every access names its memory.
void differentiate(ir::Kernel& kernel, Context& context);

} // namespace bacon::passes
