// Shares a launch's work-groups among the ranks, without the kernel's knowing.
#pragma once

#include "device/queue.hh"

namespace Bacon::inline BACON_ABI::detail {

// Both give groups in a row along axis 0.

/// Those that are dealt to one rank, in turn with the others. There may be none.
[[nodiscard]] Launch share_of(const Shape& whole, int rank, int ranks);
/// All those in `count` layers, from the `first` along one dimension.
[[nodiscard]] Launch layers_of(const Shape& whole, int dimension, std::size_t first,
                               std::size_t count);

} // namespace Bacon::inline BACON_ABI::detail
