// What tinygltf makes of a file, and checked ways into that: it checks no index and no length.
#pragma once

#include "scene/formats/companions.hh"

#include <tiny_gltf.h>

#include <span>

namespace Bacon::inline BACON_ABI::detail {

struct GltfFile {
    /// Opens the buffers, but no picture. Those in `data:` URIs are left undecoded in `model`.
    explicit GltfFile(const std::string& path);

    [[nodiscard]] std::string_view bytes_of_view(int index) const;
    /// Of all the buffers.
    [[nodiscard]] std::size_t byte_count() const;

    std::filesystem::path folder;
    tinygltf::Model model;
};

[[nodiscard]] std::string without_percent_codes(std::string_view uri);

/// As `meshes[3]`.
[[nodiscard]] inline std::string entry_name(const char* list, std::int64_t index) {
    return std::string(list) + "[" + std::to_string(index) + "]";
}

template <class T>
[[nodiscard]] const T& entry_of(const std::vector<T>& entries, const char* list, int index) {
    if (index < 0 || index >= std::ssize(entries))
        throw Problem{"there is no " + entry_name(list, index)};
    return entries[index];
}

} // namespace Bacon::inline BACON_ABI::detail
