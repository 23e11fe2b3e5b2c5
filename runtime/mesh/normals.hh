#pragma once

#include "mesh/surface.hh"

namespace Bacon::inline BACON_ABI::detail {

/// The surface's own normals, and computed ones for the rest. `mesh_size` is the longest side of
/// its bounds.
[[nodiscard]] Normals normals_of(const Surface& surface, float mesh_size);

} // namespace Bacon::inline BACON_ABI::detail
