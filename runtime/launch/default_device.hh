// Which device runs a call. Nothing else in launch/, cluster/ or call/ knows what kinds there are.
#pragma once

#include "device/device.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Opens it on first use.
[[nodiscard]] const Device& default_device();

} // namespace Bacon::inline BACON_ABI::detail
