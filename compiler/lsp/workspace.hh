// The documents that the editor has open, and the way to the compiler's names for files.
#pragma once

#include "lsp/text.hh"
#include "options.hh"
#include "syntax/unsaved_files.hh"

namespace bacon::lsp {

struct Document {
    std::string uri;
    std::int64_t version;
    Text text;
};

/// What the editor has said that it understands.
struct Client {
    Encoding encoding = Encoding::utf16;
    bool reads_markdown = false;
    bool nests_symbols = false;
    bool takes_parameter_offsets = false;
    bool refreshes_hints = false;
};

struct Workspace {
    Options options;
    /// A folder with the library's `bacon/` in it, to which an editor can be sent.
    std::string library_copy;
    Client client;
    std::map<std::string, Document> documents; ///< By path.

    /// The copy of a library file has the path of the one that is embedded.
    [[nodiscard]] std::string path_of(const std::string& uri) const;
    [[nodiscard]] std::string uri_of(const std::string& path) const;

    /// As it is in the editor, or else on the disk.
    [[nodiscard]] Text text_of(const std::string& path) const;
    [[nodiscard]] UnsavedFiles unsaved() const;
};

[[nodiscard]] bool is_in_library(const std::string& path);

} // namespace bacon::lsp
