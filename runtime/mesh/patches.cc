#include "mesh/patches.hh"

#include "mesh/geometry.hh"
#include "mesh/tree.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// A patch is used from this many of its radii away.
constexpr double far_enough = 2;

struct Patch {
    double3 facing{}; ///< The sum of the areas along their normals.
    double3 moment{}; ///< The sum of the centres, each times its area.
    double area = 0;

    void add(const Patch& other) {
        facing += other.facing;
        moment += other.moment;
        area += other.area;
    }
};

Patch patch_of(const EightTriangles& leaf) {
    Patch patch;
    for (int place = 0; place < tree_width && leaf.indices[place] >= 0; ++place) {
        const float3 a = corner_of(leaf, place, 0), b = corner_of(leaf, place, 1),
                     c = corner_of(leaf, place, 2);
        const double3 facing = area_of(a, b, c);
        const double3 centre = (in_doubles(a) + in_doubles(b) + in_doubles(c)) / 3;
        patch.add({facing, centre * length(facing), length(facing)});
    }
    return patch;
}

void set_patch(EightPatches& eight, int place, const Patch& patch, const Bounds& box) {
    const double3 low = in_doubles(box.low), high = in_doubles(box.high);
    const double3 centre = patch.area > 0 ? patch.moment / patch.area : low;
    double3 reach{};
    for (int axis = 0; axis < 3; ++axis) {
        eight.centres[axis][place] = static_cast<float>(centre[axis]);
        eight.areas[axis][place] = static_cast<float>(patch.facing[axis]);
        reach[axis] = far_enough * std::max(centre[axis] - low[axis], high[axis] - centre[axis]);
    }
    eight.reaches[place] = static_cast<float>(dot(reach, reach));
}

} // namespace

Patches patches_of(const Array<TreeNode>& nodes, const Array<EightTriangles>& leaves) {
    Array<EightPatches> patches(nodes.size());
    std::vector<Patch> totals(nodes.size());
    EightPatches* eights = patches.ptr();
    // A node comes before its children.
    for (int index = nodes.cols() - 1; index >= 0; --index) {
        const TreeNode& node = nodes.ptr()[index];
        for (int place = 0; place < tree_width; ++place) {
            const int child = node.children[place];
            eights[index].reaches[place] = INFINITY;
            if (child == 0) continue;
            const Patch patch = child < 0 ? patch_of(leaves.ptr()[~child]) : totals[child];
            set_patch(eights[index], place, patch, box_of(node, place));
            totals[index].add(patch);
        }
    }
    return {patches};
}

} // namespace Bacon::inline BACON_ABI::detail
