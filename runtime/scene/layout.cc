#include "scene/layout.hh"

#include "mesh/tree.hh"
#include "scene/lamps.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Copy copy_of(const Placement& placement, const MeshPool& pool) {
    Copy copy{};
    if (placement.mesh == Placement::no_mesh) return copy;
    const Affine transform = placement.transform();
    for (int i = 0; i < 3; ++i) {
        const float3 row = in_floats(transform.cofactors(i) / transform.determinant());
        copy.to_mesh[i] = {row.x, row.y, row.z, placement.numbers[3][i]};
        std::ranges::copy(placement.numbers[i], copy.to_world[i]);
    }
    copy.root = pool.starts[placement.mesh].node;
    copy.first_face = pool.starts[placement.mesh].face;
    copy.first_finish = placement.outfit.first_finish;
    copy.last_slot = placement.outfit.last_slot;
    return copy;
}

/// Finds bounds in the world by way of a mesh's tree, and not of all its vertices.
class PlacedTree {
  public:
    PlacedTree(const MeshView& pool, const Affine& transform)
        : nodes(pool._nodes.ptr()), leaves(pool._leaves.ptr()), transform(transform) {}

    /// Around the boxes of a node, which is tighter than around the node once it is turned.
    [[nodiscard]] Bounds around(int node) const {
        Bounds all = Bounds::empty();
        for (int place = 0; place < tree_width && nodes[node].children[place] != 0; ++place)
            all.add(transform.of_box(box_of(nodes[node], place)));
        return all;
    }

    /// Makes `bounds` hold the triangles below a node, and no more than it has to.
    void include(int node, Bounds& bounds) const {
        for (int place = 0; place < tree_width && nodes[node].children[place] != 0; ++place) {
            if (bounds.holds(transform.of_box(box_of(nodes[node], place)))) continue;
            const int child = nodes[node].children[place];
            if (child > 0)
                include(child, bounds);
            else
                include(leaves[~child], bounds);
        }
    }

  private:
    void include(const EightTriangles& leaf, Bounds& bounds) const {
        for (int place = 0; place < tree_width && leaf.indices[place] >= 0; ++place) {
            for (int which = 0; which < 3; ++which) {
                const double3 corner = in_doubles(corner_of(leaf, place, which));
                bounds.add(point_of(in_floats(transform.of_point(corner))));
            }
        }
    }

    const TreeNode* nodes;
    const EightTriangles* leaves;
    Affine transform;
};

void add_top_tree(SceneView& view, const Stage& stage) {
    std::vector<int> shown;
    std::vector<float3> corners;
    Bounds all = Bounds::empty();
    for (int instance = 0; instance < view.size; ++instance) {
        const Placement& placement = stage.placements[instance];
        if (placement.mesh == Placement::no_mesh) continue;
        const PlacedTree tree(view, placement.transform());
        const int root = view._copies.get(instance).root;
        const Bounds box = tree.around(root);
        if (box.is_same_as(Bounds::empty())) continue;
        shown.push_back(instance);
        corners.insert(corners.end(), {float3_of(box.low), float3_of(box.high)});
        if (!all.holds(box)) tree.include(root, all);
    }
    view._low = shown.empty() ? float3{} : float3_of(all.low);
    view._high = shown.empty() ? float3{} : float3_of(all.high);
    view._top_nodes = build_shape_tree(Array<float3>(corners));
    for (TreeNode& node : view._top_nodes)
        for (int place = 0; place < tree_width; ++place)
            if (node.children[place] < 0) node.children[place] = ~shown[~node.children[place]];
}

/// From the front, and a little above.
Camera showing(const float3& low, const float3& high) {
    const double3 centre = (in_doubles(low) + in_doubles(high)) / 2;
    const double radius = length(in_doubles(high) - centre);
    const double3 away = double3{0, 0.7, 2.85} * (radius > 0 ? radius : 1);
    return {in_floats(centre + away), in_floats(centre)};
}

} // namespace

SceneView lay_out(const Stage& stage, const MeshPool& pool, const Texels& texels) {
    SceneView view;
    static_cast<MeshView&>(view) = pool.all;
    view.size = static_cast<int>(stage.placements.size());
    view._copies = Array<Copy>(view.size);
    std::ranges::transform(stage.placements, view._copies.begin(),
                           [&](const Placement& placement) { return copy_of(placement, pool); });
    add_top_tree(view, stage);
    view._camera = stage.camera.value_or(showing(view._low, view._high));
    view._finishes = Array<Finish>(stage.finishes.size());
    std::ranges::copy(stage.finishes, view._finishes.begin());
    view._layers = Array<Layer>(stage.layers);
    view._texels = texels;
    add_lamps(view, stage);
    return view;
}

} // namespace Bacon::inline BACON_ABI::detail
