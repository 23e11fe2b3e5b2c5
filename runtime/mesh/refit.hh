#pragma once

#include "mesh/surface.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Gives `view` a tree of the same shape as that of `old`, around its own vertices, and its bounds.
void refit_tree(MeshView& view, const MeshView& old);

} // namespace Bacon::inline BACON_ABI::detail
