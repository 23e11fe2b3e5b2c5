// A CPU's threads mostly push long runs of records that are in order, and that do not overlap.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>

namespace Bacon::inline BACON_ABI::detail {

/// Does what `sort_records` does, unless the runs are short or much interleaved. Says whether it
/// did.
[[nodiscard]] bool merge_runs(const char* records, std::size_t count, std::size_t element_bytes,
                              char* sorted);

} // namespace Bacon::inline BACON_ABI::detail
