#include "array/storage.hh"
#include "mesh/surface.hh"

#include <cmath>
#include <optional>

namespace Bacon::inline BACON_ABI {
namespace {

using detail::Surface;

template <class T>
Array<detail::Vector<T, 3>> rows_of(const Array2D<T>& table, const std::string& name) {
    if (table.cols() != 3 && table.rows() > 0)
        throw Error("Mesh: " + name + " must have 3 columns, not " + std::to_string(table.cols()));
    Array<detail::Vector<T, 3>> vectors(table.rows());
    const T* row = table.ptr();
    for (auto& vector : vectors) {
        vector = {row[0], row[1], row[2]};
        row += 3;
    }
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
        detail::Handles::attach(copy, detail::Storage::lazy_copy(storage), {1, 1, array.cols()});
    return copy;
}

void check(const Surface& surface) {
    for (const float3& vertex : surface.vertices)
        if (!std::isfinite(vertex.x) || !std::isfinite(vertex.y) || !std::isfinite(vertex.z))
            throw Error("Mesh: vertex " + std::to_string(&vertex - surface.vertices.ptr()) +
                        " is not finite");
    const std::size_t count = surface.vertices.size();
    for (const int3& face : surface.faces)
        for (const int vertex : {face.x, face.y, face.z})
            if (static_cast<std::size_t>(vertex) >= count)
                throw Error("Mesh: face " + std::to_string(&face - surface.faces.ptr()) +
                            " uses vertex " + std::to_string(vertex) + ", but there are only " +
                            std::to_string(count) + ", counted from 0");
}

} // namespace

struct Mesh::State {
    Surface surface;
    std::mutex building;
    std::optional<detail::MeshView> view;
};

Mesh::Mesh() : Mesh(Surface()) {}

Mesh::Mesh(const Array2D<float>& vertices, const Array2D<int>& faces)
    : Mesh(surface_of(rows_of(vertices, "vertices"), rows_of(faces, "faces"))) {}

Mesh::Mesh(const Array<float3>& vertices, const Array<int3>& faces)
    : Mesh(surface_of(vertices.clone(), faces.clone())) {}

Mesh::Mesh(const Surface& surface) : state(std::make_shared<State>()) {
    check(surface);
    state->surface = surface;
}

const Array<float3> Mesh::vertices() const { return lazy_copy_of(state->surface.vertices); }
const Array<int3> Mesh::faces() const { return lazy_copy_of(state->surface.faces); }
std::vector<std::string> Mesh::material_names() const { return state->surface.material_names; }

const detail::MeshView& detail::Trees::view(const Mesh& mesh) {
    Mesh::State& state = *mesh.state;
    const std::lock_guard lock(state.building);
    if (!state.view) state.view = build_view(state.surface);
    return *state.view;
}

const Surface& Surface::of(const Mesh& mesh) { return mesh.state->surface; }

} // namespace Bacon::inline BACON_ABI
