// Clang builds a macro's whole expansion in one go, which can be far more work than reading its
// arguments was. So that work is measured before it is done.
#pragma once

#include <cstddef>

namespace clang {
class MacroArgs;
class MacroInfo;
class Preprocessor;
class Token;
} // namespace clang

namespace bacon::syntax {

/// One, and more for a long token.
[[nodiscard]] std::size_t steps_to_read(const clang::Token& token);

/// For copying arguments, `#` and `##`. It expands the arguments, as Clang is about to do.
[[nodiscard]] std::size_t steps_to_expand(const clang::MacroInfo& macro,
                                          const clang::MacroArgs* arguments,
                                          clang::Preprocessor& preprocessor);

} // namespace bacon::syntax
