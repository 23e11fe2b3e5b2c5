// `bacon lsp`. The server itself never runs Clang: each check and each query is a `Job`.
#pragma once

#include "options.hh"

namespace bacon::lsp {

/// Speaks the Language Server Protocol on standard input and output, until the editor leaves. Says
/// whether it asked to shut down first. `library_copy` is a folder with the library's `bacon/`.
[[nodiscard]] bool serve(Options options, const std::string& library_copy);

} // namespace bacon::lsp
