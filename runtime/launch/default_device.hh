// Which device runs a call. Nothing else in launch/, cluster/ or call/ knows what kinds there are.
#pragma once

#include "device/device.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Opens it on first use. `lanes` is the variant that it must have, or 0 for any.
[[nodiscard]] const Device& device_for(const KernelInfo& info, int lanes = 0);

} // namespace Bacon::inline BACON_ABI::detail
