#pragma once

#include "scene/formats/gltf_file.hh"
#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

struct GltfMaterial {
    TexturedMaterial textured;
    int uv_set = 0; ///< The one that all its textures use.
};

/// Reads each material, and each picture, when it is first asked for.
class GltfMaterials {
  public:
    explicit GltfMaterials(const GltfFile& file) : file(file) {}

    /// -1 is glTF's default.
    [[nodiscard]] const GltfMaterial& operator[](int index);

  private:
    [[nodiscard]] GltfMaterial read(const tinygltf::Material& source);
    void add_texture(GltfMaterial& material, const tinygltf::TextureInfo& info, int roles);
    [[nodiscard]] Texture picture(int index, Encoding encoding);

    const GltfFile& file;
    TextureFiles files;
    std::map<int, GltfMaterial> materials;
    std::map<std::pair<int, Encoding>, Texture> embedded;
};

} // namespace Bacon::inline BACON_ABI::detail
