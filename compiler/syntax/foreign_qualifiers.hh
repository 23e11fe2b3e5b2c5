// The words that GLSL, HLSL, CUDA and OpenCL put before a declaration's type.
#pragma once

#include "syntax/islands.hh"

namespace bacon::syntax {

/// Says what to write instead, and rewrites the declaration so that Clang finds nothing more in it.
/// Such a word counts only before a whole type, where no name of the user's could stand.
void refuse_foreign_qualifiers(const Tokens& tokens, const Outline& outline,
                               const Vocabulary& vocabulary, Edits& edits, const Reporter& report);

} // namespace bacon::syntax
