#pragma once

#include <Bacon/Mesh.hh>

namespace Bacon::inline BACON_ABI::detail {

/// All that a mesh is made from. An array that the source did not give is empty.
struct Surface {
    Array<float3> vertices;
    Array<int3> faces;
    Array<float3> normals;      ///< Zero where the source gave nothing usable.
    Array<int3> normal_indices; ///< For each face; -1 where it has none. So are the others.
    Array<float2> uvs;
    Array<int3> uv_indices;
    Array<int> materials;
    std::vector<std::string> material_names;
    Array<int> smoothing_groups; ///< For each face: a number from 1, or one of these two.
    static constexpr int no_smoothing = 0, smoothing_unstated = -1;
    /// The vertices have moved, so the normals only tell where the surface is smooth.
    bool are_normals_stale = false;

    [[nodiscard]] static const Surface& of(const Mesh& mesh);
    [[nodiscard]] Mesh as_mesh() const { return Mesh(*this); }
};

// These two give a view with a tree and bounds, but nothing that shading needs.
[[nodiscard]] MeshView build_view(const Array<float3>& vertices, const Array<int3>& faces);
[[nodiscard]] MeshView refitted_view(const MeshView& old, const Array<float3>& vertices);
/// Adds the rest.
[[nodiscard]] MeshView dressed(MeshView view, const Surface& surface);

/// Also gives what follows each `mtllib`.
[[nodiscard]] Surface read_obj_surface(const std::string& path,
                                       std::vector<std::string>& libraries);

} // namespace Bacon::inline BACON_ABI::detail
