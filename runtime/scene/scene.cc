#include "io/problem.hh"
#include "mesh/surface.hh"
#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI {
namespace {

int add_to(Scene& scene, const Mesh& mesh, const mat4& transform,
           const std::vector<detail::TexturedMaterial>& materials) {
    int instance = 0;
    detail::blaming("Scene", [&] {
        detail::Stage& stage = detail::Stage::of(scene);
        instance = stage.add(mesh, detail::Affine::of(transform), stage.outfit(materials));
    });
    return instance;
}

} // namespace

Scene::Scene() : stage(std::make_shared<detail::Stage>()) {}

int Scene::add(const Mesh& mesh, const mat4& transform, const Material& material) {
    return add_to(*this, mesh, transform, {{material}});
}

int Scene::add(const Mesh& mesh, const mat4& transform, const Material& material,
               const Texture& color) {
    return add_to(*this, mesh, transform, {{material, {{color}}}});
}

int Scene::add_with_each(const Mesh& mesh, const mat4& transform,
                         const std::vector<Material>& materials,
                         const std::vector<Texture>& colors) {
    const std::string given = detail::counted(std::ssize(materials), "material");
    const auto names = std::ssize(detail::Surface::of(mesh).material_names);
    if (std::ssize(materials) < names || (names == 0 && !materials.empty()))
        throw Error("Scene: a mesh with " + detail::counted(names, "material name") + " is given " +
                    given);
    if (!colors.empty() && colors.size() != materials.size())
        throw Error("Scene: " + given + " cannot have " +
                    detail::counted(std::ssize(colors), "texture"));
    std::vector<detail::TexturedMaterial> slots(1 + names);
    for (int i = 0; i < names; ++i) {
        slots[1 + i].material = materials[i];
        if (!colors.empty()) slots[1 + i].textures = {{colors[i]}};
    }
    return add_to(*this, mesh, transform, slots);
}

void Scene::move(int instance, const mat4& transform) {
    detail::blaming(
        "Scene", [&] { detail::Stage::of(*this).move(instance, detail::Affine::of(transform)); });
}

int Scene::size() const { return static_cast<int>(stage->placements.size()); }

const detail::SceneView& Scene::view() const { return stage->view(); }

} // namespace Bacon::inline BACON_ABI
