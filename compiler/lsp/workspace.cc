#include "lsp/workspace.hh"

#include "syntax/library.hh"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace bacon::lsp {
namespace {

std::string decoded(std::string_view text) {
    std::string bytes;
    for (std::size_t i = 0; i < text.size(); ++i) {
        std::uint8_t byte = text[i];
        if (byte == '%' && i + 2 < text.size() &&
            llvm::tryGetHexFromNibbles(text[i + 1], text[i + 2], byte))
            i += 2;
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

std::string encoded(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes) {
        const bool is_plain = llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte);
        text += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte & 0xFF);
    }
    return text;
}

std::string on_disk(const std::string& path, const std::string& library_copy) {
    return is_in_library(path) ? library_copy + path.substr(syntax::library_folder.size()) : path;
}

} // namespace

bool is_in_library(const std::string& path) { return path.starts_with(syntax::library_folder); }

std::string Workspace::path_of(const std::string& uri) const {
    llvm::StringRef rest = uri;
    // Such as `untitled:Untitled-1`, or a file's earlier version from git.
    if (!rest.consume_front("file:")) return fmt::format("/<unsaved>/{}.bc", llvm::toHex(uri));
    if (rest.consume_front("//")) rest = rest.drop_until([](char byte) { return byte == '/'; });
    std::string path = (std::filesystem::path("/") / decoded(rest)).lexically_normal();
    if (path.starts_with(library_copy + "/bacon/"))
        path.replace(0, library_copy.size(), syntax::library_folder);
    return path;
}

std::string Workspace::uri_of(const std::string& path) const {
    const auto open = documents.find(path);
    return open != documents.end() ? open->second.uri
                                   : "file://" + encoded(on_disk(path, library_copy));
}

Text Workspace::text_of(const std::string& path) const {
    if (const auto open = documents.find(path); open != documents.end()) return open->second.text;
    const auto file = llvm::MemoryBuffer::getFile(on_disk(path, library_copy));
    return {file ? (*file)->getBuffer().str() : "", client.encoding, /*is_on_disk=*/true};
}

UnsavedFiles Workspace::unsaved() const {
    UnsavedFiles files;
    for (const auto& [path, document] : documents) files[path] = document.text.bytes();
    return files;
}

} // namespace bacon::lsp
