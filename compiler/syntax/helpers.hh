// What Bacon promises about functions beyond C++: any order, and no clash with our names.
#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// The names of the user's functions that hide ours, or that may deduce a type from a number.
/// Calls by these names must keep their arguments as they are.
[[nodiscard]] Words functions_with_own_numbers(const Tokens& tokens, const Outline& outline,
                                               const Vocabulary& vocabulary);

/// Keeps our function in sight beside each of the user's that takes a struct, or is a kernel.
void overload_ours(Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                   Edits& edits);

/// Adds a prototype for each helper that is used above its definition. Requires all other edits.
void add_prototypes(const Tokens& tokens, const Outline& outline, Edits& edits);

} // namespace bacon::syntax
