#include "io/lines.hh"
#include "mesh/surface.hh"
#include "scene/formats/mtl.hh"
#include "scene/formats/readers.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// What follows `mtllib` is one name, which may hold spaces, or else several.
std::vector<std::string> library_names(std::string_view text) {
    std::vector<std::string> names;
    const char* start = nullptr;
    for (std::string_view word; !(word = take_word(text)).empty();) {
        if (!start && word.starts_with('#')) break;
        if (!start) start = word.data();
        if (extension_of(std::string(word)) == ".mtl" || trimmed(text).empty())
            names.emplace_back(std::exchange(start, nullptr), text.data());
    }
    return names;
}

/// Exporters give these to faces that have no material.
bool stands_for_none(const std::string& name) {
    constexpr std::string_view names[] = {"None", "(null)", "default", "DefaultMaterial"};
    return std::ranges::count(names, name) > 0;
}

} // namespace

void read_obj_with_mtl(Stage& stage, const std::string& path) {
    std::vector<std::string> libraries;
    const Surface surface = read_obj_surface(path, libraries);
    const std::vector<std::string>& names = surface.material_names;
    std::vector<bool> is_used(names.size());
    for (const int material : surface.materials)
        if (material >= 0) is_used[material] = true;
    std::map<std::string, std::optional<TexturedMaterial>> wanted;
    for (std::size_t i = 0; i < names.size(); ++i)
        if (is_used[i]) wanted[names[i]] = std::nullopt;

    TextureFiles textures;
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    for (const std::string& line : libraries) {
        for (const std::string& name : library_names(line)) {
            const std::filesystem::path file = find_companion(folder, name, "material file");
            within(file.filename(), [&] { read_mtl(file, wanted, textures); });
        }
    }

    std::vector<TexturedMaterial> slots(1 + names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (const std::optional<TexturedMaterial>& material = wanted[names[i]])
            slots[1 + i] = *material;
        else if (is_used[i] && !libraries.empty() && !stands_for_none(names[i]))
            throw Problem{"no material file defines " + excerpt(names[i])};
    }
    stage.add(surface.as_mesh(), {}, stage.outfit(slots));
}

} // namespace Bacon::inline BACON_ABI::detail
