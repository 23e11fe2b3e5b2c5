#pragma once

#include "mesh/bounds.hh"

#include <Bacon/detail/Tree.hh>

namespace Bacon::inline BACON_ABI::detail {

/// Puts in the triangles at `indices`, of which the last few may be -1, and gives their bounds.
Bounds fill_leaf(EightTriangles& leaf, const int8& indices, const float3* vertices,
                 const int3* faces);

[[nodiscard]] inline float3 corner_of(const EightTriangles& leaf, int place, int which) {
    return {leaf.corners[0][which][place], leaf.corners[1][which][place],
            leaf.corners[2][which][place]};
}

} // namespace Bacon::inline BACON_ABI::detail
