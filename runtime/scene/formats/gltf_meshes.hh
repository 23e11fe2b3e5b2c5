#pragma once

#include "scene/formats/gltf_materials.hh"

namespace Bacon::inline BACON_ABI::detail {

struct GltfMesh {
    Mesh mesh;
    std::vector<TexturedMaterial> slots; ///< As `Stage::outfit` takes them.
};

/// Joins a mesh's primitives, in their order. Points and lines are left out.
[[nodiscard]] GltfMesh read_gltf_mesh(const GltfFile& file, int index, GltfMaterials& materials);

/// How many vertices and indices that would read.
[[nodiscard]] std::uint64_t size_of_gltf_mesh(const GltfFile& file, int index);

} // namespace Bacon::inline BACON_ABI::detail
