#pragma once

#include <Bacon/detail/Vector.hh>

#include <span>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// Covers a polygon of n corners with n - 2 triangles that wind as it does. A convex one becomes a
/// fan around its first corner. Throws a `Problem` for a concave one with too many corners.
[[nodiscard]] std::vector<int3> triangulate(std::span<const float3> corners);

} // namespace Bacon::inline BACON_ABI::detail
