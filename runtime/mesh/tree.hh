#pragma once

#include "mesh/leaf.hh"
#include "mesh/split.hh"

#include <Bacon/detail/Tree.hh>

#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// The most nodes on a way down from the root. A kernel's stack is sized by it.
inline constexpr int deepest_tree = 18;

struct Tree {
    std::vector<TreeNode> nodes;
    std::vector<std::span<const Item>> leaves; ///< Each of up to `tree_width` items.
};

/// Reorders the items. Leaves one level of `deepest_tree` spare. The result does not depend on how
/// many cores build it.
[[nodiscard]] Tree build_tree(std::span<Item> items);

inline void set_child(TreeNode& node, int place, const Bounds& bounds, int child) {
    for (int axis = 0; axis < 3; ++axis) {
        node.planes[axis][0][place] = bounds.low[axis];
        node.planes[axis][1][place] = bounds.high[axis];
    }
    node.children[place] = child;
}

[[nodiscard]] inline Bounds box_of(const TreeNode& node, int place) {
    const auto corner = [&](int side) {
        return Point{node.planes[0][side][place], node.planes[1][side][place],
                     node.planes[2][side][place], 0};
    };
    return {corner(0), corner(1)};
}

} // namespace Bacon::inline BACON_ABI::detail
