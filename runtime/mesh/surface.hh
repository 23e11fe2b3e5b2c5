#pragma once

#include <Bacon/Mesh.hh>

namespace Bacon::inline BACON_ABI::detail {

/// All that a mesh is made from. An array that the source did not give is empty.
struct Surface {
    Array<float3> vertices;
    Array<int3> faces;
    Array<float3> normals;
    Array<int3> normal_indices; ///< For each face; -1 where it has none. So are the others.
    Array<float2> uvs;
    Array<int3> uv_indices;
    Array<int> materials;
    std::vector<std::string> material_names;

    [[nodiscard]] static const Surface& of(const Mesh& mesh);
    [[nodiscard]] Mesh as_mesh() const { return Mesh(*this); }
};

/// Builds the tree, and vertex normals if there are none.
[[nodiscard]] MeshView build_view(const Surface& surface);

} // namespace Bacon::inline BACON_ABI::detail
