// Cuts a chain's last stage into strips, and shares them among threads.
#pragma once

#include "steps/chain.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Runs nothing, and says so, if line buffers would save too little.
[[nodiscard]] bool run_in_strips(CallContext& context, const Chain& chain);

} // namespace Bacon::inline BACON_ABI::detail
