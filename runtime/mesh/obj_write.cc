#include "io/formats.hh"
#include "io/numbers.hh"
#include "mesh/surface.hh"

#include <Bacon/IO.hh>

#include <ostream>

namespace Bacon::inline BACON_ABI {
namespace detail {
namespace {

template <int width>
void write_vectors(const char* keyword, const Array<Vector<float, width>>& vectors,
                   std::ostream& out) {
    std::string line;
    for (const auto& vector : vectors) {
        line = keyword;
        for (int i = 0; i < width; ++i) append_number(line += ' ', Scalar::f32, &vector[i]);
        out << (line += '\n');
    }
}

/// As OBJ counts; empty if there is none.
std::string index_text(const Array<int3>& indices, std::size_t face, int corner) {
    const int index = indices.size() > 0 ? indices.ptr()[face][corner] : -1;
    return index < 0 ? "" : std::to_string(index + 1);
}

void write_face(const Surface& surface, std::size_t face, std::ostream& out) {
    std::string line = "f";
    for (int corner = 0; corner < 3; ++corner) {
        (line += ' ') += index_text(surface.faces, face, corner);
        (line += '/') += index_text(surface.uv_indices, face, corner);
        (line += '/') += index_text(surface.normal_indices, face, corner);
        line.erase(line.find_last_not_of('/') + 1);
    }
    out << (line += '\n');
}

} // namespace

void write_obj(const TypeInfo&, const void* mesh, std::ostream& out) {
    Surface surface = Surface::of(*static_cast<const Mesh*>(mesh));
    if (surface.are_normals_stale && surface.normals.size() > 0) {
        const Normals& fresh = Trees::view(*static_cast<const Mesh*>(mesh))._normals.view();
        surface.normals = fresh.directions;
        surface.normal_indices = fresh.indices;
    }
    for (const std::string& name : surface.material_names)
        if (name.empty() || name.find_first_of("\r\n") != name.npos || name.ends_with('\\'))
            throw Problem{excerpt(name) + " cannot be the name of a material in an OBJ file"};
    out << "# " << std::to_string(surface.faces.size()) << " triangles\n";
    write_vectors("v", surface.vertices, out);
    write_vectors("vt", surface.uvs, out);
    write_vectors("vn", surface.normals, out);

    // Naming each material in order first keeps their numbers, even those that no face uses.
    for (const std::string& name : surface.material_names) out << "usemtl " << name << '\n';
    int material = static_cast<int>(surface.material_names.size()) - 1;
    int group = Surface::smoothing_unstated;
    for (std::size_t face = 0; face < surface.faces.size(); ++face) {
        if (surface.smoothing_groups.size() > 0 && surface.smoothing_groups.ptr()[face] != group) {
            group = surface.smoothing_groups.ptr()[face];
            out << "s " << (group == Surface::no_smoothing ? "off" : std::to_string(group)) << '\n';
        }
        if (surface.materials.size() > 0 && surface.materials.ptr()[face] != material) {
            material = surface.materials.ptr()[face];
            out << "usemtl" << (material < 0 ? "" : " " + surface.material_names[material]) << '\n';
        }
        write_face(surface, face, out);
    }
}

} // namespace detail

void Mesh::save(const std::string& path) const { Bacon::save(*this, path); }

} // namespace Bacon::inline BACON_ABI
