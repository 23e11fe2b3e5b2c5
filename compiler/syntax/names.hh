// Finds where names are declared. Rewriting comes before Clang, so this goes by the tokens alone.
#pragma once

#include "syntax/tokens.hh"

#include <unordered_set>

namespace bacon::syntax {

using Words = std::unordered_set<std::string_view>;

/// Names, whatever their scopes.
struct Vocabulary {
    Words types;
    Words structs;   ///< With their aliases.
    Words functions; ///< Those of ours that the user sees.
    Words templates; ///< The library's functions that deduce their arguments' types.
};

/// The names that the prelude gives to users. Its only structs are the containers.
[[nodiscard]] Vocabulary vocabulary_of_prelude(const Tokens& tokens);

/// Sets `declares` on tokens, adds to the vocabulary's types and structs, and turns each word that
/// only C++ reserves into a name where a declaration of it is in scope. Gives all declared names.
Words find_declarations(Tokens& tokens, Vocabulary& vocabulary);

/// Whether the token at `index` is the last of a type.
[[nodiscard]] bool ends_type(const Tokens& tokens, int index, const Vocabulary& vocabulary);

} // namespace bacon::syntax
