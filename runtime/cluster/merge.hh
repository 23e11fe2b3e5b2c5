// Gives every rank what the others wrote or pushed during a launch. Data travels in rounds of a
// few megabytes, whatever its size. Nothing here throws: a rank that cannot go on ends the job.
#pragma once

#include "cluster/agreement.hh"

#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// Copies into `array` each element that another rank has changed from `before`, which is null for
/// all zeros. Gives up, on every rank, if two ranks changed one element differently: their writes
/// may have been to different fields, or to the same one, and the bytes do not say which.
[[nodiscard]] bool merge_changes(const Agreement& agreement, std::span<char> array,
                                 const char* before, std::size_t element_bytes) noexcept;

/// Whether it gives up on an array of this size only for such a conflict.
[[nodiscard]] bool is_short_enough_to_merge(const Ranks& ranks, std::size_t bytes);

/// `records` starts with this rank's; the others' are put after them. `counts` has each rank's
/// number of bytes.
void merge_records(const Agreement& agreement, char* records, std::vector<std::int64_t> counts,
                   std::size_t record_bytes) noexcept;

} // namespace Bacon::inline BACON_ABI::detail
