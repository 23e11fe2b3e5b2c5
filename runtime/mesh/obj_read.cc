#include "io/formats.hh"
#include "mesh/obj_statements.hh"
#include "mesh/polygon.hh"
#include "mesh/surface.hh"

#include <Bacon/IO.hh>

#include <tiny_obj_loader.h>

#include <algorithm>
#include <climits>
#include <istream>
#include <map>

namespace Bacon::inline BACON_ABI {
namespace detail {
namespace {

bool is_before_first(int index, std::size_t so_far) {
    return -std::int64_t{index} > static_cast<std::int64_t>(so_far);
}

/// One of the three indices of every face's corners, and of every triangle's.
class IndexReader {
  public:
    explicit IndexReader(const char* role) : role(role) {}

    /// Takes an index as the file has it: 0 is none, and a negative one counts back.
    void add_corner(int index, std::size_t so_far) {
        if (is_before_first(index, so_far))
            throw Problem{std::string("a face uses ") + role + " " + std::to_string(index) +
                          ", but only " + std::to_string(so_far) + " come before it"};
        corners.push_back(index >= 0 ? index - 1 : static_cast<int>(so_far + index));
    }

    /// Gives `replacement` to the corners whose index is `count` or more, if there are any.
    bool replace_missing(std::size_t count, int replacement) {
        const auto is_missing = [&](int index) {
            return index >= static_cast<std::int64_t>(count);
        };
        const bool any_missing = std::ranges::any_of(corners, is_missing);
        std::ranges::replace_if(corners, is_missing, replacement);
        return any_missing;
    }

    [[nodiscard]] std::span<const int> of_face(std::size_t first, int size,
                                               std::size_t count) const {
        const auto face = std::span(corners).subspan(first, size);
        for (const int index : face)
            if (index >= static_cast<std::int64_t>(count))
                throw Problem{std::string("a face uses ") + role + " " + std::to_string(index + 1) +
                              ", but the file has only " + std::to_string(count)};
        return face;
    }

    void add_triangles(std::span<const int> face, std::span<const int3> cuts) {
        const bool is_whole = std::ranges::min(face) >= 0;
        any |= is_whole;
        for (const int3& cut : cuts)
            triangles.push_back(is_whole ? int3{face[cut.x], face[cut.y], face[cut.z]}
                                         : int3{-1, -1, -1});
    }

    [[nodiscard]] Array<int3> array() const { return any ? Array<int3>(triangles) : Array<int3>(); }

  private:
    const char* role;
    std::vector<int> corners;
    std::vector<int3> triangles;
    bool any = false;
};

class ObjReader {
  public:
    explicit ObjReader(const std::string& path) : lines(path) {
        if (lines.is_empty_file()) throw Problem{"the file is empty"};
        std::istream in(&statements);
        in.exceptions(std::ios::badbit); // Or the stream would swallow a `Problem`.
        lines.blaming([&] { tinyobj::LoadObjWithCallback(in, callbacks(), this); });
        // Exporters add statements of their own, but a file of nothing else is some other format.
        if (faces.empty() && statements.first_stranger())
            throw Problem(*statements.first_stranger());
    }

    /// A face may use a vertex that comes after it, so faces are cut up only now.
    Surface surface() {
        if (normal_indices.replace_missing(normals.size(), static_cast<int>(normals.size())))
            normals.push_back({});
        if (uvs.empty()) uv_indices.replace_missing(0, -1);

        std::size_t first = 0;
        std::vector<int> materials, groups;
        for (const Face& face : faces) {
            try {
                cut_up(first, face.size);
            } catch (const Problem& problem) {
                throw Problem{problem.cause, face.line};
            }
            first += face.size;
            if (!material_names.empty())
                materials.insert(materials.end(), face.size - 2, face.material);
            if (statements.smoothing_group() != Surface::smoothing_unstated)
                groups.insert(groups.end(), face.size - 2, face.smoothing_group);
        }
        return {Array<float3>(vertices), vertex_indices.array(), Array<float3>(normals),
                normal_indices.array(),  Array<float2>(uvs),     uv_indices.array(),
                Array<int>(materials),   material_names,         Array<int>(groups)};
    }

    [[nodiscard]] const std::vector<std::string>& libraries() const {
        return statements.libraries();
    }

  private:
    struct Face {
        std::int64_t line;
        int size;
        int material;
        int smoothing_group;
    };

    static ObjReader& of(void* self) { return *static_cast<ObjReader*>(self); }

    static tinyobj::callback_t callbacks() {
        tinyobj::callback_t on;
        on.vertex_cb = [](void* self, float x, float y, float z, float) {
            of(self).vertices.push_back({x, y, z});
        };
        on.normal_cb = [](void* self, float x, float y, float z) {
            of(self).normals.push_back({x, y, z});
        };
        on.texcoord_cb = [](void* self, float u, float v, float) {
            of(self).uvs.push_back({u, v});
        };
        on.index_cb = [](void* self, tinyobj::index_t* corners, int size) {
            of(self).add_face({corners, corners + size});
        };
        on.usemtl_cb = [](void* self, const char* name, int) {
            of(self).use_material(std::string(trimmed(name)));
        };
        return on;
    }

    void add_face(std::span<const tinyobj::index_t> corners) {
        for (const tinyobj::index_t& corner : corners) {
            vertex_indices.add_corner(corner.vertex_index, vertices.size());
            const bool is_lost = is_before_first(corner.normal_index, normals.size());
            normal_indices.add_corner(is_lost ? INT_MAX : corner.normal_index, normals.size());
            uv_indices.add_corner(corner.texcoord_index, uvs.size());
        }
        faces.push_back({lines.number(), static_cast<int>(corners.size()), material,
                         statements.smoothing_group()});
    }

    void use_material(const std::string& name) {
        if (name.empty()) return void(material = -1);
        const auto [known, is_new] = material_numbers.emplace(name, material_names.size());
        if (is_new) material_names.push_back(name);
        material = known->second;
    }

    void cut_up(std::size_t first, int size) {
        const std::span<const int> face = vertex_indices.of_face(first, size, vertices.size());
        std::vector<float3> outline(size);
        for (int i = 0; i < size; ++i) outline[i] = vertices[face[i]];
        const std::vector<int3> cuts = triangulate(outline);
        vertex_indices.add_triangles(face, cuts);
        normal_indices.add_triangles(normal_indices.of_face(first, size, normals.size()), cuts);
        uv_indices.add_triangles(uv_indices.of_face(first, size, uvs.size()), cuts);
    }

    Lines lines;
    ObjStatements statements{lines};
    std::vector<float3> vertices, normals;
    std::vector<float2> uvs;
    std::vector<Face> faces;
    IndexReader vertex_indices{"vertex"}, normal_indices{"normal"},
        uv_indices{"texture coordinate"};
    std::vector<std::string> material_names;
    std::map<std::string, int> material_numbers;
    int material = -1;
};

} // namespace

Surface read_obj_surface(const std::string& path, std::vector<std::string>& libraries) {
    ObjReader reader(path);
    libraries = reader.libraries();
    return reader.surface();
}

void read_obj(const TypeInfo&, void* mesh, const std::string& path) {
    *static_cast<Mesh*>(mesh) = ObjReader(path).surface().as_mesh();
}

} // namespace detail

Mesh Mesh::load(const std::string& path) { return Bacon::load<Mesh>(path); }

} // namespace Bacon::inline BACON_ABI
