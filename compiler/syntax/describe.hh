// Puts Clang's declarations and macros in the user's terms, for editors.
#pragma once

#include "syntax/inspect.hh"
#include "syntax/preprocess.hh"

namespace clang {
class MacroInfo;
class NamedDecl;
class SourceRange;
} // namespace clang

namespace bacon::syntax {

class Describer {
  public:
    explicit Describer(const SourceMap& map) : map(map) {}

    /// Whether a user may write its name.
    [[nodiscard]] bool is_public(const clang::NamedDecl& declaration) const;

    [[nodiscard]] Symbol describe(const clang::NamedDecl& declaration) const;
    [[nodiscard]] Symbol describe(std::string_view name, const clang::MacroInfo& macro) const;

    /// Requires a place in a file, and not in a macro's expansion.
    [[nodiscard]] Site site_of(clang::SourceLocation place) const;

  private:
    void describe_function(const clang::FunctionDecl& function, Symbol& symbol) const;
    void place(clang::SourceLocation name, clang::SourceRange whole, Symbol& symbol) const;
    [[nodiscard]] std::string with_value(const clang::NamedDecl& declaration) const;
    [[nodiscard]] std::string comment_at(clang::SourceLocation begin) const;

    const SourceMap& map;
};

} // namespace bacon::syntax
