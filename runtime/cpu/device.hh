// The processor itself, which runs the machine code in generated files with no driver.
#pragma once

#include "device/device.hh"

#include <Bacon/detail/Devices.hh>

namespace Bacon::inline BACON_ABI::detail {

[[nodiscard]] const Device& cpu_device();
[[nodiscard]] DeviceSummary cpu_summary();

/// The kernel's code with these lanes, or for 0 its widest. Null if this processor can run none.
[[nodiscard]] const MachineCode* machine_code_for(const KernelInfo& info, int lanes);

} // namespace Bacon::inline BACON_ABI::detail
