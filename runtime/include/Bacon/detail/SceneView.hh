// What kernels read of a scene. Each struct has a twin with the same fields under kernels/bacon.
#pragma once

#include <Bacon/detail/Lighting.hh>
#include <Bacon/detail/Tree.hh>
#include <Bacon/detail/TypeInfo.hh>

namespace Bacon {
inline namespace BACON_ABI {

// The header of a kernel that takes one of these two may have defined it already.

#ifndef BACON_TYPE_Material
#define BACON_TYPE_Material
struct Material {
    Bacon::float3 color = {0.8F, 0.8F, 0.8F};
    Bacon::float3 emission = {0, 0, 0};
    float metallic = 0;
    float roughness = 1;
    float transmission = 0;
    float ior = 1.5F;
};

template <>
struct detail::Description<Material> {
    static TypeInfo make() {
        return structure<Material>(
            "Material",
            {field<&Material::color>("color"), field<&Material::emission>("emission"),
             field<&Material::metallic>("metallic"), field<&Material::roughness>("roughness"),
             field<&Material::transmission>("transmission"), field<&Material::ior>("ior")});
    }
};
#endif

#ifndef BACON_TYPE_Camera
#define BACON_TYPE_Camera
struct Camera {
    Bacon::float3 from;
    Bacon::float3 at;
    Bacon::float3 up = {0, 1, 0};
    float fov = 40;
    float aperture = 0;
    float focus = 0;
    int rows = 512;
    int cols = 512;
};

template <>
struct detail::Description<Camera> {
    static TypeInfo make() {
        return structure<Camera>(
            "Camera", {field<&Camera::from>("from"), field<&Camera::at>("at"),
                       field<&Camera::up>("up"), field<&Camera::fov>("fov"),
                       field<&Camera::aperture>("aperture"), field<&Camera::focus>("focus"),
                       field<&Camera::rows>("rows"), field<&Camera::cols>("cols")});
    }
};
#endif

namespace detail {

/// A picture that scales some of a material's fields.
struct Layer {
    enum Role { color = 1, emission = 2, metallic = 4, roughness = 8, transmission = 16 };

    float3 across, down; ///< The rows of a transform of (u, v, 1).
    Sheet sheet;
    int roles;
};

struct Finish {
    Material material;
    int first_layer, layer_count;
};

struct Copy {
    float4 to_mesh[3];    ///< Rows of the inverse. Their w are where the mesh's origin lies.
    float to_world[3][3]; ///< Columns.
    int root, first_face;
    /// A triangle's finish is at its material's index plus one, unless the last slot is 0.
    int first_finish, last_slot;
    int first_emitter, emitter_count;
    /// The chance of a place on a lamp, for each unit of brightness and of area in the mesh.
    float light_share;
};

/// The arrays of all the meshes lie end to end. A leaf still counts triangles within its mesh.
struct SceneView : MeshView {
    Camera _camera{};
    Array<TreeNode> _top_nodes; ///< Its leaves are copies.
    Array<Copy> _copies;
    Array<Finish> _finishes;
    Array<Layer> _layers;
    Texels _texels;
    Array<Choice> _lamps;    ///< Of copies.
    Array<Choice> _emitters; ///< Of triangles: a table for each kind of lamp.
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
