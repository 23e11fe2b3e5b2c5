// Finishes a `@reduce` on the device.
#pragma once

#include "launch/launcher.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Of the work-items that combine their results together. The compiler leaves room for so many.
inline constexpr std::int32_t combining_group = 256;

/// As `Call::merge`.
void merge_copies(Launcher& launcher, const KernelInfo& info, const Copies& copies,
                  std::span<const Argument> buffers);

} // namespace Bacon::inline BACON_ABI::detail
