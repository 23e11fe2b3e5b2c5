// The requests that are answered by parsing the text afresh. Each runs in a `Job`.
#pragma once

#include "lsp/workspace.hh"

namespace bacon::lsp {

struct Query {
    const Workspace& workspace;
    std::string root; ///< The file to compile: `path` itself, or one that includes it.
    std::string path;
    std::size_t offset;
};

[[nodiscard]] Json hover(const Query& query);
[[nodiscard]] Json definition(const Query& query);
[[nodiscard]] Json completion(const Query& query);
[[nodiscard]] Json signature_help(const Query& query);
[[nodiscard]] Json outline(const Query& query);

} // namespace bacon::lsp
