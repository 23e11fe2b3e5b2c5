#include "scene/pool.hh"

#include "mesh/parallel.hh"
#include "scene/textures.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// If only one of the parts has elements, it is shared.
template <class T>
Array<T> joined(const std::vector<Array<T>>& parts) {
    std::size_t total = 0;
    for (const Array<T>& part : parts) total += part.size();
    for (const Array<T>& part : parts)
        if (part.size() == total) return part;
    Array<T> whole(total);
    T* next = whole.ptr();
    for (const Array<T>& part : parts) next = std::ranges::copy(part, next).out;
    return whole;
}

/// -1 stays, since it stands for none.
Array<int3> shifted(const Array<int3>& indices, int start) {
    if (start == 0) return indices;
    Array<int3> moved(indices.size());
    std::ranges::transform(indices, moved.begin(),
                           [&](const int3& three) { return three.x < 0 ? three : three + start; });
    return moved;
}

Array<TreeNode> shifted(const Array<TreeNode>& nodes, const MeshPool::Starts& starts) {
    if (starts.node == 0) return nodes;
    Array<TreeNode> moved = nodes.clone();
    for (TreeNode& node : moved) {
        for (int place = 0; place < 8; ++place) {
            int& child = node.children[place];
            child += child > 0 ? starts.node : child < 0 ? -starts.leaf : 0;
        }
    }
    return moved;
}

class Pooler {
  public:
    explicit Pooler(const std::vector<Mesh>& meshes) : views(meshes.size()) {
        for_each_index_in_turn(meshes.size(), std::thread::hardware_concurrency(),
                               [&](std::size_t i) { views[i] = &Trees::view(meshes[i]); });
        MeshPool::Starts next;
        for (const MeshView* mesh : views) {
            starts.push_back(next);
            next = {after(next.node, mesh->_nodes), after(next.leaf, mesh->_leaves),
                    after(next.vertex, mesh->_vertices), after(next.face, mesh->_faces),
                    after(next.uv, mesh->_uvs)};
        }
    }

    [[nodiscard]] MeshPool pool() const {
        MeshView all;
        all._nodes = join([&](int i) { return shifted(views[i]->_nodes, starts[i]); });
        all._leaves = join([&](int i) { return views[i]->_leaves; });
        all._vertices = join([&](int i) { return views[i]->_vertices; });
        all._faces = join([&](int i) { return shifted(views[i]->_faces, starts[i].vertex); });
        all._uvs = join([&](int i) { return views[i]->_uvs; });
        all._next_twins = by_face(-1, [&](int i) { return views[i]->_next_twins; });
        all._materials = by_face(-1, [&](int i) { return views[i]->_materials; });
        all._uv_indices = by_face(
            int3{-1, -1, -1}, [&](int i) { return shifted(views[i]->_uv_indices, starts[i].uv); });
        all._normals = normals();
        return {all, starts};
    }

  private:
    static int after(int start, const ArrayBase& array) {
        // Kernels count eight places in each leaf.
        if (start + array.size() > 1U << 28)
            throw Error("Scene: its meshes are past the limit of 2^28 triangles or vertices");
        return static_cast<int>(start + array.size());
    }

    template <class Part>
    [[nodiscard]] std::invoke_result_t<Part, int> join(Part part) const {
        return joined(parts(part));
    }

    template <class Part>
    [[nodiscard]] std::vector<std::invoke_result_t<Part, int>> parts(Part part) const {
        std::vector<std::invoke_result_t<Part, int>> all;
        all.reserve(views.size());
        for (int i = 0; i < std::ssize(views); ++i) all.push_back(part(i));
        return all;
    }

    /// Of what a mesh has for all its faces or for none.
    template <class T, class Part>
    [[nodiscard]] Array<T> by_face(T none, Part part) const {
        std::vector<Array<T>> all = parts(part);
        if (std::ranges::none_of(all, [](const Array<T>& some) { return some.size() > 0; }))
            return {};
        for (std::size_t i = 0; i < all.size(); ++i)
            if (all[i].size() == 0) all[i] = Array<T>(std::vector(views[i]->size, none));
        return joined(all);
    }

    [[nodiscard]] Lazy<Normals> normals() const {
        return Lazy<Normals>([each = parts([&](int i) { return views[i]->_normals; })] {
            std::vector<Array<float3>> directions;
            std::vector<Array<int3>> indices;
            int start = 0;
            for (const Lazy<Normals>& normals : each) {
                directions.push_back(normals.view().directions);
                indices.push_back(shifted(normals.view().indices, start));
                start = after(start, directions.back());
            }
            return Normals{joined(directions), joined(indices)};
        });
    }

    std::vector<const MeshView*> views;
    std::vector<MeshPool::Starts> starts;
};

} // namespace

MeshPool pool_of(const std::vector<Mesh>& meshes) { return Pooler(meshes).pool(); }

Texels pool_of(const std::vector<Texture>& textures) {
    std::vector<Array<unsigned>> bytes;
    std::vector<Array<float4>> floats;
    for (const Texture& texture : textures) {
        bytes.push_back(Trees::view(texture)._texels.bytes);
        floats.push_back(Trees::view(texture)._texels.floats);
    }
    return {joined(bytes), byte_levels(), joined(floats)};
}

} // namespace Bacon::inline BACON_ABI::detail
