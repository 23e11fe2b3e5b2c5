// What an editor asks about a file, which may be unsaved or broken. This header needs no Clang.
#pragma once

#include "options.hh"
#include "syntax/unsaved_files.hh"

#include <cstddef>
#include <optional>

namespace bacon::syntax {

/// A byte of a file. The library's files are under `library_folder`.
struct Site {
    std::string path; ///< Empty for a built-in.
    std::size_t offset = 0;

    friend bool operator==(const Site&, const Site&) = default;
};

struct Symbol {
    enum class Kind {
        kernel,
        function,
        method,
        constructor,
        variable,
        constant,
        field,
        structure,
        enumeration,
        enumerator,
        alias,
        space,
        macro
    };

    std::string name;
    Kind kind = Kind::variable;
    std::string declaration;             ///< As the user would write it, with no body.
    std::vector<std::string> parameters; ///< The parts of that, if it can be called.
    std::string comment;
    Site site;             ///< Of its name.
    std::size_t begin = 0; ///< Of the whole declaration, in the same file.
    std::size_t end = 0;
    bool is_users = false;
    std::vector<Symbol> members; ///< Only in an outline.
};

/// What a word of Bacon's own does, such as `SETUP` or `@range`.
[[nodiscard]] std::string meaning_of_keyword(std::string_view word);

/// A .bc file, and how to read it. The sites that are asked about may be in what it includes.
struct Inspection {
    std::string path;
    const Options& options;
    UnsavedFiles unsaved; ///< Has each file that is asked about.

    /// What the word that starts there declares or refers to.
    [[nodiscard]] std::optional<Symbol> symbol_at(const Site& word, std::string_view name) const;
    /// The names that may be written there: after a dot, the members.
    [[nodiscard]] std::vector<Symbol> names_at(const Site& site) const;
    /// The functions, methods or constructors that a bracket after the word there would call.
    [[nodiscard]] std::vector<Symbol> callees_at(const Site& word, std::string_view name) const;
    [[nodiscard]] std::vector<Symbol> outline_of(const std::string& file) const;
};

} // namespace bacon::syntax
