#pragma once

#include "mesh/surface.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Sets the view's normals and their indices: the surface's own, and computed ones for the rest.
/// `mesh_size` is the longest side of the surface's bounds.
void add_normals(MeshView& view, const Surface& surface, float mesh_size);

} // namespace Bacon::inline BACON_ABI::detail
