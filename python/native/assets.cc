// Meshes, scenes and their kin, on raw values.
#include "types.hh"
#include "values.hh"

#include <Bacon/Scene.hh>

#include <pybind11/stl.h>

namespace bacon::python {
namespace {

using namespace Bacon;

/// A raw value as the C++ type `T`. An array is only borrowed.
template <class T>
struct Raw {
    explicit Raw(py::handle raw) {
        const runtime::TypeInfo& type = runtime::type_of<T>();
        if constexpr (std::is_base_of_v<runtime::ArrayBase, T>) {
            static_cast<runtime::ArrayBase&>(value) =
                exchange.borrow(raw, type.element->bytes, type.rank);
        } else {
            exchange.take_raw(type, raw, &value);
        }
    }

    Exchange exchange;
    T value{};
};

using Vectors = Raw<Array<float3>>;
using Corners = Raw<Array<int3>>;

template <class T>
py::object raw_of(const T& value) {
    if constexpr (std::is_base_of_v<runtime::ArrayBase, T>) {
        return Exchange().give_array(runtime::type_of<T>(), value);
    } else {
        return Exchange().give_raw(runtime::type_of<T>(), &value);
    }
}

template <class T>
py::class_<T> bind_loadable(py::module_& module, const char* name) {
    py::class_<T> bound(module, name);
    bound.def(py::init()).def_static("load", [](const std::string& path) {
        return without_lock([&] { return T::load(path); });
    });
    return bound;
}

void bind_mesh(py::module_& module) {
    bind_loadable<Mesh>(module, "Mesh")
        .def(py::init([](py::handle vertices, py::handle faces) {
            return Mesh(Vectors(vertices).value, Corners(faces).value);
        }))
        .def("save", &Mesh::save)
        .def("vertices", [](const Mesh& mesh) { return raw_of(mesh.vertices()); })
        .def("faces", [](const Mesh& mesh) { return raw_of(mesh.faces()); })
        .def("material_names",
             [](const Mesh& mesh) {
                 py::list names;
                 for (const std::string& name : mesh.material_names()) names.append(text_of(name));
                 return names;
             })
        .def("with_vertices",
             [](const Mesh& mesh, py::handle moved) {
                 return mesh.with_vertices(Vectors(moved).value);
             })
        .def("with_normals",
             [](const Mesh& mesh, py::handle raw, py::handle corners) {
                 const Vectors normals(raw);
                 return corners.is_none()
                            ? mesh.with_normals(normals.value)
                            : mesh.with_normals(normals.value, Corners(corners).value);
             })
        .def("with_uvs",
             [](const Mesh& mesh, py::handle raw, py::handle corners) {
                 const Raw<Array<float2>> uvs(raw);
                 return corners.is_none() ? mesh.with_uvs(uvs.value)
                                          : mesh.with_uvs(uvs.value, Corners(corners).value);
             })
        .def("with_materials",
             [](const Mesh& mesh, py::handle indices, const std::vector<std::string>& names) {
                 return mesh.with_materials(Raw<Array<int>>(indices).value, names);
             });
}

void bind_pictures(py::module_& module) {
    bind_loadable<Texture>(module, "Texture")
        .def(
            py::init([](py::handle pixels) { return Texture(Raw<Array2D<float4>>(pixels).value); }))
        .def("rows", &Texture::rows)
        .def("cols", &Texture::cols);
    bind_loadable<Environment>(module, "Environment").def(py::init([](py::handle raw) {
        return py::isinstance<py::bytes>(raw) ? Environment(Raw<float3>(raw).value)
                                              : Environment(Raw<Array2D<float3>>(raw).value);
    }));
}

void bind_scene(py::module_& module) {
    bind_loadable<Scene>(module, "Scene")
        .def(py::init<const Scene&>())
        .def("add",
             [](Scene& scene, const Mesh& mesh, py::handle transform, py::handle material,
                const Texture* color) {
                 const mat4 placed = Raw<mat4>(transform).value;
                 const Material finish = Raw<Material>(material).value;
                 return color ? scene.add(mesh, placed, finish, *color)
                              : scene.add(mesh, placed, finish);
             })
        .def("add_with_each",
             [](Scene& scene, const Mesh& mesh, py::handle transform, const py::list& raw,
                const std::vector<Texture>& colors) {
                 std::vector<Material> materials;
                 for (const py::handle material : raw)
                     materials.push_back(Raw<Material>(material).value);
                 return scene.add(mesh, Raw<mat4>(transform).value, materials, colors);
             })
        .def("move", [](Scene& scene, int instance,
                        py::handle transform) { scene.move(instance, Raw<mat4>(transform).value); })
        .def("size", &Scene::size)
        .def("camera", [](const Scene& scene) { return raw_of(scene.camera()); });
}

template <class... T>
py::dict described() {
    py::dict types;
    ((types[runtime::type_of<T>().name.c_str()] = describe(runtime::type_of<T>(), false)), ...);
    return types;
}

} // namespace

void bind_assets(py::module_& module) {
    bind_mesh(module);
    bind_pictures(module);
    bind_scene(module);
    module.def("translation",
               [](py::handle by) { return raw_of(translation(Raw<float3>(by).value)); });
    module.def("scaling", [](py::handle by) { return raw_of(scaling(Raw<float3>(by).value)); });
    module.def("rotation", [](py::handle axis, float radians) {
        return raw_of(rotation(Raw<float3>(axis).value, radians));
    });
    module.attr("library_types") =
        described<float3, mat4, Material, Camera, Array<int>, Array<int3>, Array<float2>,
                  Array<float3>, Array2D<float3>, Array2D<float4>>();
}

} // namespace bacon::python
