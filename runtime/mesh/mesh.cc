#include "array/storage.hh"
#include "mesh/surface.hh"

#include <algorithm>
#include <cmath>

namespace Bacon::inline BACON_ABI {
namespace {

using detail::Surface;

template <int width, class T>
Array<detail::Vector<T, width>> rows_of(const Array2D<T>& table, const std::string& name) {
    if (table.cols() != width && table.rows() > 0)
        throw Error("Mesh: " + name + " must have " + std::to_string(width) + " columns, not " +
                    std::to_string(table.cols()));
    Array<detail::Vector<T, width>> vectors(table.rows());
    const T* number = table.ptr();
    for (auto& vector : vectors)
        for (int i = 0; i < width; ++i) vector[i] = *number++;
    return vectors;
}

Surface surface_of(const Array<float3>& vertices, const Array<int3>& faces) {
    Surface surface;
    surface.vertices = vertices;
    surface.faces = faces;
    return surface;
}

/// Not a clone, since hosts write `mesh.vertices().get(i)` in loops, and keep `vertices().ptr()`.
template <class T>
Array<T> lazy_copy_of(const Array<T>& array) {
    Array<T> copy;
    if (const auto storage = detail::Handles::storage(array))
        detail::Handles::attach(copy, detail::Storage::lazy_copy(storage),
                                detail::Handles::extents(array, 1),
                                detail::Handles::first_byte(array));
    return copy;
}

template <int width>
void check_finite(const Array<detail::Vector<float, width>>& vectors, const std::string& role) {
    for (const auto& vector : vectors) {
        float zero = 0;
        for (int i = 0; i < width; ++i) zero += 0 * vector[i];
        if (zero != 0)
            throw Error("Mesh: " + role + " " + std::to_string(&vector - vectors.ptr()) +
                        " is not finite");
    }
}

void check_corners(const Array<int3>& faces, std::size_t count, const std::string& role) {
    for (const int3& face : faces)
        for (const int index : {face.x, face.y, face.z})
            if (static_cast<std::size_t>(index) >= count)
                throw Error("Mesh: face " + std::to_string(&face - faces.ptr()) + " uses " + role +
                            " " + std::to_string(index) + ", but there are only " +
                            std::to_string(count) + ", counted from 0");
}

void check_count(const detail::ArrayBase& given, const char* role, const detail::ArrayBase& own,
                 const char* part) {
    if (given.size() != own.size())
        throw Error("Mesh: the number of " + std::string(role) + " is " +
                    std::to_string(given.size()) + ", but that of its " + part + " is " +
                    std::to_string(own.size()));
}

} // namespace

struct Mesh::State {
    Surface surface;
    detail::Lazy<detail::MeshView> tree; ///< Meshes that differ only in their looks share it.
    detail::Lazy<detail::MeshView> view;

    State(const Surface& surface, const detail::Lazy<detail::MeshView>& tree)
        : surface(surface), tree(tree),
          view([this] { return dressed(this->tree.view(), this->surface); }) {}
};

Mesh::Mesh() : Mesh(Surface()) {}

Mesh::Mesh(const Array2D<float>& vertices, const Array2D<int>& faces)
    : Mesh(surface_of(rows_of<3>(vertices, "vertices"), rows_of<3>(faces, "faces"))) {}

Mesh::Mesh(const Array<float3>& vertices, const Array<int3>& faces)
    : Mesh(surface_of(vertices.clone(), faces.clone())) {}

Mesh::Mesh(const Surface& surface) {
    check_finite(surface.vertices, "vertex");
    check_finite(surface.uvs, "texture coordinate");
    check_corners(surface.faces, surface.vertices.size(), "vertex");
    const detail::Lazy<detail::MeshView> tree([vertices = surface.vertices, faces = surface.faces] {
        return detail::build_view(vertices, faces);
    });
    state = std::make_shared<State>(surface, tree);
}

Mesh Mesh::restyled(const Surface& surface) const {
    Mesh mesh = *this;
    mesh.state = std::make_shared<State>(surface, state->tree);
    return mesh;
}

Mesh Mesh::with_vertices(const Array<float3>& moved) const {
    check_count(moved, "moved vertices", state->surface.vertices, "vertices");
    check_finite(moved, "vertex");
    Surface surface = state->surface;
    surface.vertices = moved.clone();
    surface.are_normals_stale = true;
    // At once, or each mesh of an animation would keep all the earlier ones.
    detail::MeshView tree = refitted_view(state->tree.view(), surface.vertices);
    Mesh mesh = *this;
    mesh.state =
        std::make_shared<State>(surface, detail::Lazy<detail::MeshView>([tree] { return tree; }));
    return mesh;
}

Mesh Mesh::with_vertices(const Array2D<float>& moved) const {
    return with_vertices(rows_of<3>(moved, "vertices"));
}

Mesh Mesh::with_normals(const Array<float3>& normals) const {
    check_count(normals, "normals", state->surface.vertices, "vertices");
    return with_normals(normals, state->surface.faces);
}

Mesh Mesh::with_normals(const Array<float3>& normals, const Array<int3>& corners) const {
    check_count(corners, "triples of corners", state->surface.faces, "faces");
    check_corners(corners, normals.size(), "normal");
    Surface surface = state->surface;
    surface.normals = normals.clone();
    surface.normal_indices = corners.clone();
    surface.are_normals_stale = false;
    return restyled(surface);
}

Mesh Mesh::with_uvs(const Array<float2>& uvs) const {
    check_count(uvs, "texture coordinates", state->surface.vertices, "vertices");
    return with_uvs(uvs, state->surface.faces);
}

Mesh Mesh::with_uvs(const Array<float2>& uvs, const Array<int3>& corners) const {
    check_count(corners, "triples of corners", state->surface.faces, "faces");
    check_corners(corners, uvs.size(), "texture coordinate");
    check_finite(uvs, "texture coordinate");
    Surface surface = state->surface;
    surface.uvs = uvs.clone();
    surface.uv_indices = corners.clone();
    return restyled(surface);
}

Mesh Mesh::with_materials(const Array<int>& indices, const std::vector<std::string>& names) const {
    constexpr int most_unnamed = 1 << 20;
    check_count(indices, "material indices", state->surface.faces, "faces");
    Surface surface = state->surface;
    surface.materials = indices.clone();
    surface.material_names = names;
    const auto limit = names.empty() ? most_unnamed : std::ssize(names);
    for (const int& index : indices) {
        if (index < -1 || index >= limit)
            throw Error("Mesh: face " + std::to_string(&index - indices.ptr()) + " has material " +
                        std::to_string(index) + ", which is not from -1 to " +
                        std::to_string(limit - 1));
        while (std::ssize(surface.material_names) <= index)
            surface.material_names.push_back(std::to_string(surface.material_names.size()));
    }
    return restyled(surface);
}

const Array<float3> Mesh::vertices() const { return lazy_copy_of(state->surface.vertices); }
const Array<int3> Mesh::faces() const { return lazy_copy_of(state->surface.faces); }
std::vector<std::string> Mesh::material_names() const { return state->surface.material_names; }

const detail::MeshView& detail::Trees::view(const Mesh& mesh) { return mesh.state->view.view(); }

const Surface& Surface::of(const Mesh& mesh) { return mesh.state->surface; }

} // namespace Bacon::inline BACON_ABI
