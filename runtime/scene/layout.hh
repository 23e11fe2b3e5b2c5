#pragma once

#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Adds to the pools all that depends on where the copies are.
[[nodiscard]] SceneView lay_out(const Stage& stage, const MeshPool& pool, const Texels& texels);

} // namespace Bacon::inline BACON_ABI::detail
