// Runs Clang's preprocessor, within the limits, and maps its places to ours.
#pragma once

#include "syntax/library.hh"
#include "syntax/parse.hh"
#include "syntax/prelude.hh"
#include "syntax/rewrite.hh"

#include <clang/Lex/Token.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>

namespace clang {
class IdentifierInfo;
class IdentifierTable;
class Preprocessor;
class SourceManager;
} // namespace clang

namespace llvm::vfs {
class FileSystem;
}

namespace bacon::syntax {

/// Comes before the text of each embedded file.
constexpr std::string_view embedded_guard = "#ifdef __bacon_own_source\n";

/// The disk, the embedded files under `/<bacon>/`, and in front of both what is unsaved.
[[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
make_file_system(const UnsavedFiles& unsaved, PathsTried& tried);

class SourceMap {
  public:
    explicit SourceMap(const clang::SourceManager& manager) : manager(manager) {}

    /// A place inside a macro stands for the macro's use.
    [[nodiscard]] Location location_of(clang::SourceLocation place) const;
    [[nodiscard]] Origin origin_of(clang::SourceLocation place) const;

    struct File {
        Origin origin = Origin::prelude;
        int number = 0;     ///< Among the user's.
        int mark_bytes = 0; ///< Of a byte-order mark.
    };

    const clang::SourceManager& manager;
    std::map<clang::FileID, File> files;
};

/// Thrown when a limit is passed, after a report. The preprocessor has no other way to be stopped,
/// and is left in no state to be used or destroyed.
struct OverLimit {};

class Reader {
  public:
    Reader(clang::Preprocessor& preprocessor, SourceMap& map, Diagnostics& diagnostics,
           Watchdog& watchdog);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    /// Reads the user's file, then the library files that it asked for, then the prelude.
    /// None sees another's macros. Gives nothing if the file cannot be read.
    [[nodiscard]] std::optional<Sources> read(const std::string& path, const Options& options,
                                              Conversions conversions);

    /// The library's files to read, as in `bacon/ray.bch`. Reading adds those that are included.
    [[nodiscard]] std::set<std::string>& library_files();

    /// Gives the rewritten tokens back to the preprocessor, for the parser to take.
    void feed(const std::vector<Token>& tokens);

    [[nodiscard]] clang::SourceLocation place_of(int source) const;

    /// Warns if a name that `#if` has taken as 0 has a value outside the preprocessor.
    void check_name_in_condition(const clang::IdentifierInfo& name, clang::SourceLocation place);

    bool asks_at_cursor = false; ///< Whether the parser is to stop at `cursor_word`, and complete.

  private:
    class Watcher;

    void predefine();
    [[nodiscard]] bool is_in_constant_macro(clang::SourceLocation place) const;
    [[nodiscard]] Tokens read_file(clang::FileID file);
    [[nodiscard]] Tokens read_apart(const std::string& text);
    void join_directive(clang::Token& at);
    [[nodiscard]] Token describe(const clang::Token& token);
    [[nodiscard]] clang::Token make(const Token& token);

    clang::Preprocessor& preprocessor;
    SourceMap& map;
    Diagnostics& diagnostics;
    Watcher* watcher;                 ///< The preprocessor owns it.
    std::size_t constants_offset = 0; ///< Of `constant_macros`, among the predefined ones.
    std::set<std::string_view> users_constants; ///< Those declared so far.
    bool has_passed_end = false; ///< A macro's unclosed bracket takes the separators too.
    std::vector<clang::Token> originals;
    std::vector<clang::Token> fed;
    std::unique_ptr<clang::IdentifierTable> names_apart;
};

} // namespace bacon::syntax
