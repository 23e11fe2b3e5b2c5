// Turns a surface into what kernels walk.
#include "mesh/normals.hh"
#include "mesh/parallel.hh"
#include "mesh/patches.hh"
#include "mesh/refit.hh"
#include "mesh/surface.hh"
#include "mesh/tree.hh"

#include <array>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

class Triangles {
  public:
    explicit Triangles(const MeshView& view)
        : vertices(view._vertices.ptr()), faces(view._faces.ptr()) {}

    [[nodiscard]] const float3& corner(int face, int which) const {
        return vertices[faces[face][which]];
    }

    [[nodiscard]] Bounds bounds(int face) const {
        Bounds bounds = Bounds::empty();
        for (int which = 0; which < 3; ++which) bounds.add(point_of(corner(face, which)));
        return bounds;
    }

    void fill(EightTriangles& leaf, std::span<const Item> items) const {
        int8 indices{};
        for (int place = 0; place < tree_width; ++place)
            indices[place] = place < std::ssize(items) ? items[place].index() : -1;
        fill_leaf(leaf, indices, vertices, faces);
    }

    [[nodiscard]] std::array<float, 9> coordinates(int face) const {
        const float3 &a = corner(face, 0), &b = corner(face, 1), &c = corner(face, 2);
        return {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z};
    }

  private:
    const float3* vertices;
    const int3* faces;
};

/// Whether, after a build, one box fills more than a leaf. A ray there would test every triangle.
bool has_pile(std::span<const Item> items) {
    for (std::size_t i = tree_width; i < items.size(); i += tree_width)
        if (items[i].bounds().is_same_as(items[i - tree_width].bounds())) return true;
    return false;
}

/// Keeps only the first of identical triangles, and chains the others to it.
std::span<Item> without_twins(std::span<Item> items, const Triangles& triangles,
                              Array<int>& twins) {
    const auto key = [&](const Item& item) { return triangles.coordinates(item.index()); };
    std::ranges::sort(items, {},
                      [&](const Item& item) { return std::pair(key(item), item.index()); });
    twins = Array<int>(items.size());
    twins.fill(-1);
    for (std::size_t i = 1; i < items.size(); ++i)
        if (key(items[i - 1]) == key(items[i])) twins.set(items[i - 1].index(), items[i].index());
    const auto same = [&](const Item& a, const Item& b) { return key(a) == key(b); };
    return {items.begin(), std::unique(items.begin(), items.end(), same)};
}

void add_tree(MeshView& view) {
    const Triangles triangles(view);
    const std::size_t count = view.size;
    const auto items = std::make_unique_for_overwrite<Item[]>(count);
    for_each_index(count, [&](int face) {
        items[face] = {triangles.bounds(face).with_slack(), face};
    });
    const std::span<Item> all(items.get(), count);
    Tree tree = build_tree(all);
    if (has_pile(all)) tree = build_tree(without_twins(all, triangles, view._next_twins));

    view._nodes = Array<TreeNode>(tree.nodes);
    view._leaves = Array<EightTriangles>(tree.leaves.size());
    EightTriangles* leaves = view._leaves.ptr();
    for_each_index(tree.leaves.size(), [&](int i) { triangles.fill(leaves[i], tree.leaves[i]); });
}

void add_bounds(MeshView& view) {
    const Triangles triangles(view);
    Bounds bounds = view.size > 0 ? Bounds::empty() : Bounds{};
    for (int face = 0; face < view.size; ++face) bounds.add(triangles.bounds(face));
    view._low = float3_of(bounds.low);
    view._high = float3_of(bounds.high);
}

MeshView without_tree(const Array<float3>& vertices, const Array<int3>& faces) {
    MeshView view;
    view.size = faces.cols();
    view._vertices = vertices;
    view._faces = faces;
    return view;
}

} // namespace

MeshView build_view(const Array<float3>& vertices, const Array<int3>& faces) {
    MeshView view = without_tree(vertices, faces);
    add_bounds(view);
    add_tree(view);
    return view;
}

MeshView refitted_view(const MeshView& old, const Array<float3>& vertices) {
    // Twins may have parted, and the tree has no place for them.
    if (old._next_twins.size() > 0) return build_view(vertices, old._faces);
    MeshView view = without_tree(vertices, old._faces);
    refit_tree(view, old);
    return view;
}

MeshView dressed(MeshView view, const Surface& surface) {
    view._uvs = surface.uvs;
    view._uv_indices = surface.uv_indices;
    view._materials = surface.materials;
    const float3 size = view._high - view._low;
    view._normals = Lazy<Normals>([surface, size] {
        return normals_of(surface, std::max({size.x, size.y, size.z}));
    });
    view._patches = Lazy<Patches>(
        [nodes = view._nodes, leaves = view._leaves] { return patches_of(nodes, leaves); });
    return view;
}

} // namespace Bacon::inline BACON_ABI::detail
