#include "io/files.hh"
#include "scene/formats/readers.hh"

namespace Bacon::inline BACON_ABI {

Scene Scene::load(const std::string& path) {
    Scene scene;
    detail::blaming(path, [&] {
        const std::string extension = detail::extension_of(path);
        if (extension == ".gltf" || extension == ".glb")
            read_gltf(detail::Stage::of(scene), path);
        else if (extension == ".obj")
            read_obj_with_mtl(detail::Stage::of(scene), path);
        else if (extension == ".ply" || extension == ".stl")
            scene.add(Mesh::load(path));
        else
            throw detail::Problem{"a file for Scene must end in .gltf .glb .obj .ply .stl"};
    });
    return scene;
}

} // namespace Bacon::inline BACON_ABI
