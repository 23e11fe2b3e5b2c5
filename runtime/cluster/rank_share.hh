// Shares a launch's work-groups among the ranks, without the kernel's knowing.
#pragma once

#include "device/queue.hh"

namespace Bacon::inline BACON_ABI::detail {

/// One rank's groups, in a row along axis 0. There may be none.
[[nodiscard]] Launch share_of(const Shape& whole, int rank, int ranks);

} // namespace Bacon::inline BACON_ABI::detail
