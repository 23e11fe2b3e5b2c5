// Goes through a glTF scene's nodes, and makes a copy for each that has a mesh.
#include "scene/formats/gltf_meshes.hh"
#include "scene/formats/readers.hh"

#include <algorithm>
#include <climits>
#include <numbers>
#include <numeric>
#include <set>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Affine own_transform(const tinygltf::Node& node) {
    Affine transform;
    if (!node.matrix.empty()) {
        const double* numbers = node.matrix.data();
        mat4 matrix;
        for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = static_cast<float>(numbers[i]);
        static_cast<void>(Affine::of(matrix));
        return {{in_doubles(numbers), in_doubles(numbers + 4), in_doubles(numbers + 8)},
                in_doubles(numbers + 12)};
    }
    if (!node.rotation.empty()) {
        const double3 axis = in_doubles(node.rotation);
        const double real = node.rotation[3], square = dot(axis, axis) + real * real;
        if (square == 0) throw Problem{"its rotation is all zeros"};
        for (double3& column : transform.columns)
            column += cross(axis, cross(axis, column) + real * column) * (2 / square);
    }
    for (std::size_t i = 0; i < node.scale.size(); ++i) transform.columns[i] *= node.scale[i];
    if (!node.translation.empty()) transform.origin = in_doubles(node.translation);
    return transform;
}

struct PlacedNode {
    int index;
    Affine transform;
};

/// With no scene, every node that is no child.
std::vector<int> roots_of(const tinygltf::Model& model) {
    if (!model.scenes.empty() || model.defaultScene >= 0)
        return entry_of(model.scenes, "scenes", std::max(model.defaultScene, 0)).nodes;
    std::vector<int> roots(model.nodes.size());
    std::iota(roots.begin(), roots.end(), 0);
    for (const tinygltf::Node& node : model.nodes)
        for (const int child : node.children)
            if (child < std::ssize(roots)) roots[child] = -1;
    std::erase(roots, -1);
    return roots;
}

/// Each before its children. It has its own stack, since a chain of nodes may be very long.
std::vector<PlacedNode> nodes_in_order(const tinygltf::Model& model) {
    std::vector<PlacedNode> placed, waiting;
    std::vector<bool> is_reached(model.nodes.size());
    const auto put_aside = [&](const std::vector<int>& nodes, const Affine& parent) {
        for (auto node = nodes.rbegin(); node != nodes.rend(); ++node)
            waiting.push_back({*node, parent});
    };
    put_aside(roots_of(model), {});
    while (!waiting.empty()) {
        PlacedNode next = waiting.back();
        waiting.pop_back();
        const tinygltf::Node& node = entry_of(model.nodes, "nodes", next.index);
        within(entry_name("nodes", next.index), [&] {
            if (is_reached[next.index]) throw Problem{"has two parents, or is its own ancestor"};
            next.transform = next.transform * own_transform(node);
        });
        is_reached[next.index] = true;
        placed.push_back(next);
        put_aside(node.children, next.transform);
    }
    return placed;
}

/// Meshes may use one accessor again and again, or one that stands for any number of zeros.
void check_size(const GltfFile& file, const std::vector<PlacedNode>& nodes) {
    const std::uint64_t most =
        std::clamp<std::uint64_t>(64 * std::uint64_t{file.byte_count()}, 1 << 22, 1 << 29);
    std::set<int> meshes;
    std::uint64_t size = 0;
    for (const PlacedNode& node : nodes) {
        const int mesh = file.model.nodes[node.index].mesh;
        if (mesh >= 0 && meshes.insert(mesh).second) size += size_of_gltf_mesh(file, mesh);
    }
    if (size > most)
        throw Problem{"its meshes claim " + std::to_string(size) +
                      " vertices and indices, which is past the limit of " + std::to_string(most) +
                      " for buffers of " + counted(std::int64_t(file.byte_count()), "byte")};
}

Camera camera_of(const tinygltf::PerspectiveCamera& lens, const Affine& transform) {
    const double3 forward = transform.of_vector({0, 0, -1}), up = transform.of_vector({0, 1, 0});
    if (!(lens.yfov > 0 && lens.yfov < std::numbers::pi))
        throw Problem{"its camera's yfov is not between 0 and pi"};
    if (!transform.fits_floats() || length(cross(forward, up)) == 0)
        throw Problem{"its camera's transform gives no direction"};
    // So far ahead that rounding does not turn the camera.
    const double ahead = std::max(1.0, length(transform.origin)) / length(forward);
    Camera camera{in_floats(transform.origin), in_floats(transform.origin + forward * ahead),
                  in_floats(up / length(up)),
                  static_cast<float>(lens.yfov * 180 / std::numbers::pi)};
    if (lens.aspectRatio > 0)
        camera.cols =
            static_cast<int>(std::clamp(std::round(camera.rows * lens.aspectRatio), 1.0, 1e5));
    return camera;
}

} // namespace

void read_gltf(Stage& stage, const std::string& path) {
    const GltfFile file(path);
    const std::vector<PlacedNode> nodes = nodes_in_order(file.model);
    check_size(file, nodes);

    GltfMaterials materials(file);
    std::map<int, std::pair<Mesh, Outfit>> meshes;
    int first_camera = INT_MAX;
    for (const PlacedNode& placed : nodes) {
        const tinygltf::Node& node = file.model.nodes[placed.index];
        if (node.mesh >= 0 && !meshes.contains(node.mesh)) {
            const GltfMesh made = read_gltf_mesh(file, node.mesh, materials);
            meshes.try_emplace(node.mesh, made.mesh, stage.outfit(made.slots));
        }
        within(entry_name("nodes", placed.index), [&] {
            if (node.mesh >= 0)
                stage.add(meshes.at(node.mesh).first, placed.transform,
                          meshes.at(node.mesh).second);
            if (node.camera < 0 || node.camera >= first_camera) return;
            const tinygltf::Camera& camera = entry_of(file.model.cameras, "cameras", node.camera);
            if (camera.type != "perspective") return;
            stage.camera = camera_of(camera.perspective, placed.transform);
            first_camera = node.camera;
        });
    }
}

} // namespace Bacon::inline BACON_ABI::detail
