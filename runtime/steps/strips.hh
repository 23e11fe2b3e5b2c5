// Cuts a chain's last stage into strips, and shares them among threads.
#pragma once

#include "steps/chain.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Runs nothing, and says so, if line buffers would save too little.
[[nodiscard]] bool run_in_strips(CallContext& context, const Chain& chain);

// The same in two halves, for part of the range. Requires: the chain has several links.
[[nodiscard]] bool strips_pay(const Chain& chain, const Span& span);
/// This thread calls `meanwhile` every so often. It must not throw.
void run_in_strips(CallContext& context, const Chain& chain, const Span& span,
                   const std::function<void()>& meanwhile);

} // namespace Bacon::inline BACON_ABI::detail
