// Deals a launch's work-groups out to the ranks, without the kernel's knowing.
#pragma once

#include "core/program.hh"

#include <Bacon/detail/Ranks.hh>

namespace Bacon::inline BACON_ABI::detail {

/// OpenCL C to go before a program's own. In a launch from `deal`, it makes the work-item functions
/// answer as they would in the whole launch.
[[nodiscard]] std::string dealing_preface(const Ranks& ranks);

/// This rank's groups, in a row along axis 0; there may be none. The offset, for which generated
/// code has no use, carries the whole launch's numbers of groups.
[[nodiscard]] Launch deal(const Shape& whole, const Ranks& ranks);

} // namespace Bacon::inline BACON_ABI::detail
