#pragma once

#include <Bacon/detail/Tree.hh>

namespace Bacon::inline BACON_ABI::detail {

/// What stands for each branch of a tree in a winding number, from far away.
[[nodiscard]] Patches patches_of(const Array<TreeNode>& nodes, const Array<EightTriangles>& leaves);

} // namespace Bacon::inline BACON_ABI::detail
