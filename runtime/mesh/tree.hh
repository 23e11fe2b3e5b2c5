#pragma once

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

} // namespace Bacon::inline BACON_ABI::detail
