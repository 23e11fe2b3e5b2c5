#pragma once

#include "passes/derive/activity.hh"

namespace bacon::passes::derive {

/// For each active parameter of a loop, by its position: the results that it ends up in.
using Totals = std::map<std::size_t, Values>;

/// Gives nothing unless the trips can be taken back in any order. That is so if all that is active
/// and passes from one to the next is running totals, whose adjoints are the same in every trip.
[[nodiscard]] std::optional<Totals> running_totals(const Symbols& symbols, const Op& loop,
                                                   const Activity& activity);

/// The ops that add to the running totals of a launch, where no rounding of those totals can change
/// an integer or a condition. The way back may compute them again in any order.
[[nodiscard]] std::set<const Op*> sums_that_decide_nothing(const Symbols& symbols,
                                                           const Op& launch);

/// The arrays that a loop of SETUP fills from one end, and in which it reads only what has its
/// final value. Taking the loop back needs no other version of them than the last.
[[nodiscard]] std::set<MemoryId> arrays_filled_once(const Symbols& symbols, const Op& loop);

} // namespace bacon::passes::derive
