#pragma once

#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Makes the tables by which a kernel picks a copy that emits, and then one of its triangles.
void add_lamps(SceneView& view, const Stage& stage);

} // namespace Bacon::inline BACON_ABI::detail
