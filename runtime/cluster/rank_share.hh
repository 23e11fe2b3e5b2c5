// Deals a launch's work-groups out to the ranks, without the kernel's knowing.
#pragma once

#include "opencl/program.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Gives a program's kernel a `RankShare` as its first parameter, and work-item functions that
/// answer as they would in the whole launch.
[[nodiscard]] const char* share_preface(bool takes_share);

/// One rank's groups, in a row along axis 0. There may be none.
[[nodiscard]] Launch share_of(const Shape& whole, int rank, int ranks);

} // namespace Bacon::inline BACON_ABI::detail
