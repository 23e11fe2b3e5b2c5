// What can be called besides a plain function: a kernel, and a function that is passed by its name.
#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// Whether it is a template, or has an `auto` parameter.
[[nodiscard]] bool is_generic(const Tokens& tokens, const Function& function);

/// Where a kernel shares its name with other functions, has a call reach it only if none of those
/// fits.
void rank_kernels_last(Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                       Edits& edits);

/// Makes a lambda of each name that is passed to a template and may stand for several functions,
/// as in `scan(a, max)`.
void wrap_passed_functions(const Tokens& tokens, const Outline& outline,
                           const Vocabulary& vocabulary, Edits& edits);

} // namespace bacon::syntax
