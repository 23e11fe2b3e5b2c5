// Bacon's own kernel source, which is part of the compiler's binary.
#pragma once

#include "syntax/names.hh"

#include <span>

namespace bacon::syntax {

struct EmbeddedFile {
    std::string_view path; ///< `bacon/ray.bch` for the library, `types.bch` for the prelude.
    std::string_view text;
};

[[nodiscard]] std::span<const EmbeddedFile> embedded_files();

/// Source that includes the prelude, with the swizzles and conversions that the tokens name.
/// There are far too many of those to declare them all.
[[nodiscard]] std::string prelude_for(const Tokens& user, const Tokens& library);

} // namespace bacon::syntax
