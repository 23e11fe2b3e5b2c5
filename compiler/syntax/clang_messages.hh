// Passes Clang's messages on, so that they show only the user's names and lines.
#pragma once

#include "syntax/preprocess.hh"

#include <clang/Basic/Diagnostic.h>

namespace bacon::syntax {

/// `text` with the prelude's spellings of types and names changed to the user's.
[[nodiscard]] std::string in_users_words(std::string text);

class ClangMessages : public clang::DiagnosticConsumer {
  public:
    explicit ClangMessages(Diagnostics& diagnostics) : diagnostics(diagnostics) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override;
    /// Reports the last message, which has been waiting for its notes.
    void flush();

    const SourceMap* map = nullptr; ///< Without it, messages have no place.
    Reader* reader = nullptr;
    bool met_ambiguity = false;
    std::set<clang::SourceLocation> kernel_exits;
    std::set<clang::SourceLocation> step_exits;
    /// How many entries the bracket at a place holds.
    std::function<int(clang::SourceLocation)> count_entries;

  private:
    struct Said {
        unsigned id = 0;
        bool is_error = false;
        clang::SourceLocation place;
        Location where;
        std::string text;
        std::string subject; ///< The source text of the expression that it is about.
        int rank = 0;        ///< If it is about a container.
    };

    [[nodiscard]] Said record(const clang::Diagnostic& diagnostic) const;
    [[nodiscard]] bool report_in_our_words(const Said& said, Location where);
    void report_macro(const Said& said);
    void report_notes(Location where);

    Diagnostics& diagnostics;
    std::vector<Said> pending; ///< An error or a warning, and then its notes.
};

} // namespace bacon::syntax
