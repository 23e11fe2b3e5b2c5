// Passes Clang's messages on, so that they show only the user's names and lines.
#pragma once

#include "syntax/foreign_names.hh"
#include "syntax/preprocess.hh"

#include <clang/AST/Type.h>
#include <clang/Basic/Diagnostic.h>

namespace bacon::syntax {

/// `text` with the prelude's spellings of types and names changed to the user's.
[[nodiscard]] std::string in_users_words(std::string text);

/// The type as the user would write it, or `auto` if it has no such name.
[[nodiscard]] std::string in_users_words(clang::QualType type);

class ClangMessages : public clang::DiagnosticConsumer {
  public:
    explicit ClangMessages(Diagnostics& diagnostics) : diagnostics(diagnostics) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override;
    /// Reports the last message, which has been waiting for its notes.
    void flush();
    /// These wait until the text has been rewritten, since they spoil none of it.
    void report_needless_lines();

    const SourceMap* map = nullptr; ///< Without it, messages have no place.
    Reader* reader = nullptr;
    const UsersText* text = nullptr; ///< Once it has been read and rewritten.
    std::set<clang::SourceLocation> kernel_exits;
    std::set<clang::SourceLocation> step_exits;

    bool met_ambiguity = false;
    bool met_error_in_ours = false;   ///< It may have spoiled a template for its other users.
    std::vector<MissingName> missing; ///< The first use of each. These have not been reported.

  private:
    struct Said {
        unsigned id = 0;
        bool is_error = false;
        clang::SourceLocation place;
        Location where;
        std::string text;
        std::string subject;            ///< The source text of the expression that it is about.
        int rank = 0;                   ///< If it is about a container.
        std::vector<std::string> types; ///< Those that it names, without aliases or `const`.
        std::vector<clang::SourceRange> ranges;
        Location semicolon; ///< Where Clang would add one.
    };

    [[nodiscard]] Said record(const clang::Diagnostic& diagnostic) const;
    [[nodiscard]] bool report_in_our_words(const Said& said, Location where);
    [[nodiscard]] bool report_directive(const Said& said);
    [[nodiscard]] bool report_undeclared(const Said& said, int token);
    [[nodiscard]] bool report_bad_call(const Said& said, Location where, int token);
    [[nodiscard]] bool report_bad_conversion(const Said& said, Location where, int token);
    void offer_clangs_fix(const Said& said);
    void report_macro(const Said& said);
    void report_notes(Location where);

    /// Which of the user's tokens is there, or -1.
    [[nodiscard]] int token_at(clang::SourceLocation place) const;
    [[nodiscard]] Span span_of(clang::SourceRange range) const;

    Diagnostics& diagnostics;
    /// By file and line. Whatever else Clang finds there most likely has the cause that we named.
    std::set<std::pair<int, int>> explained_lines;
    std::vector<std::pair<Location, std::string>> needless_lines;
    std::vector<Said> pending; ///< An error or a warning, and then its notes.
};

} // namespace bacon::syntax
