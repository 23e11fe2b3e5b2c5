#pragma once

#include "scene/formats/companions.hh"
#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Fills in those of `wanted` that an MTL file defines. No other's textures are opened.
void read_mtl(const std::filesystem::path& path,
              std::map<std::string, std::optional<TexturedMaterial>>& wanted,
              TextureFiles& textures);

} // namespace Bacon::inline BACON_ABI::detail
