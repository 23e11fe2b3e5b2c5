// What Bacon promises about functions beyond C++: any order, and no clash with our names.
#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// The names of the user's functions that hide ours, or that may deduce a type from a number.
/// Calls by these names must keep their arguments as they are.
[[nodiscard]] Words functions_with_own_numbers(const Tokens& tokens, const Outline& outline,
                                               const Vocabulary& vocabulary);

/// The names of the user's functions that hide ours.
[[nodiscard]] Words hiding_functions(const Tokens& tokens, const Outline& outline,
                                     const Vocabulary& vocabulary);

/// Keeps our function in sight beside each of the user's that takes a struct.
void overload_ours(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                   Edits& edits);

/// Lets a function in a namespace hide `swap` or `half` in all of the file, since a call from
/// outside may find it through an argument.
void hide_later_names(Tokens& tokens, const Outline& outline);

/// Whether the token names a function, and not a method, that is called there.
[[nodiscard]] bool is_call(const Tokens& tokens, int index);

/// Adds a prototype for each function that is used above its definition. Requires all other edits.
void add_prototypes(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                    Edits& edits);

} // namespace bacon::syntax
