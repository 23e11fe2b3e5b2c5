// Turns a surface into what kernels walk.
#include "mesh/normals.hh"
#include "mesh/parallel.hh"
#include "mesh/surface.hh"
#include "mesh/tree.hh"

#include <array>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

class Triangles {
  public:
    explicit Triangles(const Surface& surface)
        : vertices(surface.vertices.ptr()), faces(surface.faces.ptr()) {}

    [[nodiscard]] const float3& corner(int face, int which) const {
        return vertices[faces[face][which]];
    }

    [[nodiscard]] Bounds bounds(int face) const {
        Bounds bounds = Bounds::empty();
        for (int which = 0; which < 3; ++which) bounds.add(point_of(corner(face, which)));
        return bounds;
    }

    void fill(EightTriangles& leaf, std::span<const Item> items) const {
        constexpr float3 nowhere{NAN, NAN, NAN};
        for (int place = 0; place < tree_width; ++place) {
            const int face = leaf.indices[place] =
                place < std::ssize(items) ? items[place].index() : -1;
            for (int which = 0; which < 3; ++which) {
                const float3& point = face < 0 ? nowhere : corner(face, which);
                for (int axis = 0; axis < 3; ++axis) leaf.corners[axis][which][place] = point[axis];
            }
        }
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

void add_tree(MeshView& view, const Surface& surface) {
    const Triangles triangles(surface);
    const std::size_t count = surface.faces.size();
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

void add_shading(MeshView& view, const Surface& surface) {
    const Triangles triangles(surface);
    Bounds bounds = view.size > 0 ? Bounds::empty() : Bounds{};
    for (int face = 0; face < view.size; ++face) bounds.add(triangles.bounds(face));
    view._low = {bounds.low[0], bounds.low[1], bounds.low[2]};
    view._high = {bounds.high[0], bounds.high[1], bounds.high[2]};

    add_normals(view, surface, bounds.size()[bounds.longest_axis()]);
    view._vertices = surface.vertices;
    view._faces = surface.faces;
    view._uvs = surface.uvs;
    view._uv_indices = surface.uv_indices;
    view._materials = surface.materials;
}

} // namespace

MeshView build_view(const Surface& surface) {
    MeshView view;
    view.size = surface.faces.cols();
    in_parallel([&] { add_shading(view, surface); }, [&] { add_tree(view, surface); });
    return view;
}

} // namespace Bacon::inline BACON_ABI::detail
