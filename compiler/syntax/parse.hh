// From a .bc file to an AST that Clang has checked. prelude/types.bch says how Bacon looks in it.
#pragma once

#include "messages/diagnostics.hh"
#include "options.hh"
#include "syntax/unsaved_files.hh"

#include <functional>
#include <map>
#include <string_view>

namespace clang {
class ASTContext;
class CodeCompleteConsumer;
class CXXRecordDecl;
class Decl;
class FunctionDecl;
class Sema;
class SourceLocation;
} // namespace clang

namespace bacon::syntax {

class SourceMap;
class Watchdog;

enum class Origin { main_file, included_file, library, prelude };

struct Program {
    clang::ASTContext& ast;
    const SourceMap& sources;
    Watchdog& watchdog;
    std::vector<const clang::FunctionDecl*> kernels; ///< In source order.
    /// Everything at the top level of the user's files, in source order. Namespaces are not opened.
    std::vector<const clang::Decl*> declarations;
    /// Instantiates a template's fields and their initialisers, which Clang does only on demand.
    std::function<void(const clang::CXXRecordDecl&)> complete;

    /// Nowhere (line 0) for a place in the prelude or the library: blame the caller instead.
    [[nodiscard]] Location location_of(clang::SourceLocation place) const;
    [[nodiscard]] Origin origin_of(clang::SourceLocation place) const;
};

/// What Bacon has noted on a declaration, such as {"builtin", "sqrt"}. Empty for most.
struct Mark {
    std::string_view name;
    std::string_view detail;
};

[[nodiscard]] Mark mark_of(const clang::Decl& declaration);

/// Each path on disk that has been looked for, with whether it exists.
using PathsTried = std::map<std::string, bool>;

/// Calls `use`, unless an error has left more in doubt than the declaration that it is in. It runs
/// on a thread with a stack that is deep enough for any AST within the limits, and what it throws
/// is thrown on. The AST ends with the call.
PathsTried parse(const std::string& path, const Options& options, const UnsavedFiles& unsaved,
                 Diagnostics& diagnostics, const std::function<void(const Program&)>& use);

/// For editors: calls `use` on whatever can be made of the text, and says nothing of errors. With a
/// `completer`, parsing ends at `cursor_word`, where that is told what may be written.
void parse_leniently(const std::string& path, const Options& options, const UnsavedFiles& unsaved,
                     clang::CodeCompleteConsumer* completer,
                     const std::function<void(clang::Sema&, const SourceMap&)>& use);

} // namespace bacon::syntax
