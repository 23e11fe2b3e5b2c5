// The rewrites that a token and its neighbours decide, with no need of the grammar.
#pragma once

#include "syntax/names.hh"

namespace bacon::syntax {

struct NamedTokens {
    const Tokens& tokens;
    const Vocabulary& vocabulary;
    const Words& declared;
    Words own_functions; ///< Calls by these names are left alone, as they may not reach ours.
};

/// Rewrites qualifiers, vector literals and the calls of built-ins, and refuses a few words.
void respell(const NamedTokens& source, Edits& edits, const Reporter& report);

} // namespace bacon::syntax
