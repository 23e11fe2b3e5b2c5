// What the host passes for a kernel's `Scene`.
#pragma once

#include <Bacon/Matrix.hh>
#include <Bacon/Texture.hh>
#include <Bacon/detail/SceneView.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {
class Stage;
} // namespace detail

/// Placed copies of meshes, which share their triangles and trees. Changing a scene leaves its own
/// copies as they were.
class Scene {
  public:
    Scene();
    Scene(const Scene&) = default;
    Scene& operator=(const Scene&) = default;

    /// From a glTF file, an OBJ file with its MTL files, or any other file of a mesh.
    [[nodiscard]] static Scene load(const std::string& path);

    /// Gives the number that a kernel sees as `hit.instance`. `transform` is any affine one.
    int add(const Mesh& mesh, const mat4& transform = mat4(1), const Material& material = {});
    /// `color` multiplies the material's, at the mesh's texture coordinates.
    int add(const Mesh& mesh, const mat4& transform, const Material& material,
            const Texture& color);
    /// With a material for each of the mesh's `material_names()`, and a texture for each or for
    /// none. It is a template so that braces which suit one material mean that.
    template <class = void>
    int add(const Mesh& mesh, const mat4& transform, const std::vector<Material>& materials,
            const std::vector<Texture>& colors = {}) {
        return add_with_each(mesh, transform, materials, colors);
    }

    /// Replaces a copy's transform.
    void move(int instance, const mat4& transform);

    [[nodiscard]] int size() const;
    /// The file's first, or else one that shows everything.
    [[nodiscard]] Camera camera() const { return view()._camera; }

  private:
    friend detail::Stage;
    friend detail::Trees;
    int add_with_each(const Mesh& mesh, const mat4& transform,
                      const std::vector<Material>& materials, const std::vector<Texture>& colors);
    [[nodiscard]] const detail::SceneView& view() const;

    std::shared_ptr<detail::Stage> stage;
};

template <>
struct detail::Description<Scene> {
    static TypeInfo make() { return asset<Scene>("Scene"); }
};

} // namespace BACON_ABI
} // namespace Bacon
