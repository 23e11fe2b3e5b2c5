// What Bacon promises about functions beyond C++: any order, and no clash with our names.
#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// The names of the user's functions that hide ours. All others of the same name as one of ours
/// take a struct, and overload it.
[[nodiscard]] Words hiding_functions(const Tokens& tokens, const Outline& outline,
                                     const Vocabulary& vocabulary);

/// Keeps our function in sight beside each of the user's that overloads it, or is a kernel.
void overload_ours(Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                   const Words& hiding, Edits& edits);

/// Adds a prototype for each helper that is used above its definition. Requires all other edits.
void add_prototypes(const Tokens& tokens, const Outline& outline, Edits& edits);

} // namespace bacon::syntax
