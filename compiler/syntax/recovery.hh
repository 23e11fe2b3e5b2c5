// Keeps an error in a file's shape from spreading, so that the rest is still checked.
#pragma once

#include "syntax/tokens.hh"

namespace bacon::syntax {

/// Reports the brackets that do not match, and adds or drops some until all do. Mutes what those
/// errors, and any earlier ones, have spoiled. Then goes on as `match_brackets`.
[[nodiscard]] bool mend_and_match_brackets(Tokens& tokens, const Reporter& report);

/// Mutes the kernel or the function's body that holds this token. If none does, later code may
/// lack a declaration, so everything is muted.
void mute_around(const Tokens& tokens, int index, const Reporter& report);

} // namespace bacon::syntax
