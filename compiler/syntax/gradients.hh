#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// Declares NAME_Gradient and NAME_gradient after each kernel that a `@gradient` names.
/// Requires: the kernels' parameters have all their edits, and still their defaults.
void add_gradient_kernels(const Tokens& tokens, const Outline& outline, Edits& edits,
                          const Reporter& report);

} // namespace bacon::syntax
