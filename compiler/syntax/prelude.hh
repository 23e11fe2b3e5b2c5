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

/// Defines each constant as a macro, for `#if` and `#ifdef`. An expansion holds the constant's own
/// name, which is all that should be kept of it anywhere else.
[[nodiscard]] std::string constant_macros();
[[nodiscard]] bool is_floating_constant(std::string_view name);

/// Between an array and an image.
enum class Conversions { implicit, written_out };

/// Source that includes the prelude, with the swizzles and conversions that the tokens name.
/// There are far too many of those to declare them all.
[[nodiscard]] std::string prelude_for(const Tokens& user, const Tokens& library,
                                      Conversions conversions);

} // namespace bacon::syntax
