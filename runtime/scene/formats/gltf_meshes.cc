#include "scene/formats/gltf_meshes.hh"

#include "mesh/surface.hh"
#include "scene/formats/gltf_accessors.hh"

#include <algorithm>
#include <set>

namespace Bacon::inline BACON_ABI::detail {
namespace {

int attribute_of(const tinygltf::Primitive& primitive, const std::string& name) {
    return primitive.attributes.contains(name) ? primitive.attributes.at(name) : -1;
}

bool has_triangles(const tinygltf::Primitive& primitive) {
    return primitive.mode >= TINYGLTF_MODE_TRIANGLES && attribute_of(primitive, "POSITION") >= 0;
}

/// The corners of each triangle, as places in a primitive's indices.
std::vector<int3> triangles_of(int mode, int count) {
    if (mode > TINYGLTF_MODE_TRIANGLE_FAN) throw Problem{std::to_string(mode) + " is no mode"};
    if (mode == TINYGLTF_MODE_TRIANGLES && count % 3 != 0)
        throw Problem{"its triangles have " + counted(count, "corner") + ", which is not 3 each"};
    std::vector<int3> triangles;
    for (int i = 0; i + 2 < count; i += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
        if (mode == TINYGLTF_MODE_TRIANGLE_FAN)
            triangles.push_back({i + 1, i + 2, 0});
        else if (mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1)
            triangles.push_back({i, i + 2, i + 1});
        else
            triangles.push_back({i, i + 1, i + 2});
    }
    return triangles;
}

/// The positions, the normals or the texture coordinates of a mesh, and each face's indices there.
template <int width>
class Attribute {
  public:
    /// Primitives often share an accessor, which is then read once.
    void add(const GltfFile& file, int accessor, std::span<const int3> faces, std::size_t count) {
        if (accessor < 0) return indices.resize(indices.size() + faces.size(), {-1, -1, -1});
        if (entry_of(file.model.accessors, "accessors", accessor).count != count)
            throw Problem{"its attributes differ in their counts"};
        const auto [start, is_new] = starts.try_emplace(accessor, values.size());
        if (is_new) {
            const std::vector<double> numbers = numbers_of_accessor(file, accessor, width);
            for (std::size_t i = 0; i < numbers.size(); i += width) {
                auto& value = values.emplace_back();
                for (int part = 0; part < width; ++part)
                    value[part] = static_cast<float>(numbers[i + part]);
            }
        }
        for (const int3& face : faces) indices.push_back(face + start->second);
    }

    [[nodiscard]] Array<Vector<float, width>> all_values() const { return Array(values); }
    [[nodiscard]] Array<int3> all_indices() const {
        return values.empty() ? Array<int3>() : Array(indices);
    }

  private:
    std::vector<Vector<float, width>> values;
    std::vector<int3> indices;
    std::map<int, int> starts;
};

class PrimitiveJoiner {
  public:
    PrimitiveJoiner(const GltfFile& file, GltfMaterials& materials)
        : file(file), materials(materials) {}

    void add(const tinygltf::Primitive& primitive) {
        const int position = attribute_of(primitive, "POSITION");
        const std::size_t count = entry_of(file.model.accessors, "accessors", position).count;
        const std::vector<int3> faces = faces_of(primitive, count);
        const GltfMaterial& material = materials[primitive.material];
        const int uv = attribute_of(primitive, "TEXCOORD_" + std::to_string(material.uv_set));
        positions.add(file, position, faces, count);
        normals.add(file, attribute_of(primitive, "NORMAL"), faces, count);
        uvs.add(file, uv, faces, count);

        const auto [known, is_new] = numbers.try_emplace(primitive.material, numbers.size());
        if (is_new) slots.push_back(material.textured);
        face_materials.resize(face_materials.size() + faces.size(), known->second);
    }

    [[nodiscard]] GltfMesh result() const {
        Surface surface;
        surface.vertices = positions.all_values();
        surface.faces = positions.all_indices();
        surface.normals = normals.all_values();
        surface.normal_indices = normals.all_indices();
        surface.uvs = uvs.all_values();
        surface.uv_indices = uvs.all_indices();
        // In glTF, what has no normals is flat.
        surface.smoothing_groups = Array<int>(surface.faces.size());
        surface.smoothing_groups.fill(Surface::no_smoothing);
        if (numbers.size() == 1) return {surface.as_mesh(), {slots.back()}};
        surface.materials = Array<int>(face_materials);
        return {surface.as_mesh(), slots};
    }

  private:
    [[nodiscard]] std::vector<int3> faces_of(const tinygltf::Primitive& primitive,
                                             std::size_t count) const {
        if (primitive.indices < 0) return triangles_of(primitive.mode, static_cast<int>(count));
        const std::vector<double> indices = numbers_of_accessor(file, primitive.indices, 1);
        for (const double index : indices)
            if (!(index >= 0 && index < static_cast<double>(count)))
                throw Problem{"an index is past its " + std::to_string(count) + " vertices"};
        std::vector<int3> faces = triangles_of(primitive.mode, static_cast<int>(indices.size()));
        for (int3& face : faces)
            for (int which = 0; which < 3; ++which)
                face[which] = static_cast<int>(indices[face[which]]);
        return faces;
    }

    const GltfFile& file;
    GltfMaterials& materials;
    Attribute<3> positions, normals;
    Attribute<2> uvs;
    std::map<int, int> numbers; ///< Of the file's materials, in this mesh.
    std::vector<int> face_materials;
    std::vector<TexturedMaterial> slots{1};
};

} // namespace

GltfMesh read_gltf_mesh(const GltfFile& file, int index, GltfMaterials& materials) {
    const auto& primitives = entry_of(file.model.meshes, "meshes", index).primitives;
    const std::string name = entry_name("meshes", index);
    PrimitiveJoiner joiner(file, materials);
    for (int i = 0; i < std::ssize(primitives); ++i)
        if (has_triangles(primitives[i]))
            within(name + "." + entry_name("primitives", i), [&] { joiner.add(primitives[i]); });
    GltfMesh made;
    within(name, [&] { made = joiner.result(); });
    return made;
}

std::uint64_t size_of_gltf_mesh(const GltfFile& file, int index) {
    const auto count_of = [&](int accessor) -> std::uint64_t {
        return entry_of(file.model.accessors, "accessors", accessor).count;
    };
    std::uint64_t size = 0;
    std::set<int> attributes;
    for (const auto& primitive : entry_of(file.model.meshes, "meshes", index).primitives) {
        if (!has_triangles(primitive)) continue;
        const int position = attribute_of(primitive, "POSITION");
        size += count_of(primitive.indices >= 0 ? primitive.indices : position);
        for (const auto& [name, accessor] : primitive.attributes)
            if (attributes.insert(accessor).second) size += count_of(accessor);
    }
    return size;
}

} // namespace Bacon::inline BACON_ABI::detail
