#pragma once

#include "opencl/device.hh"

#include <Bacon/detail/Call.hh>

namespace Bacon::inline BACON_ABI::detail {

/// Warns, once in a process for each cause, if the device does not promise what `--exact` does.
/// It is no error, since some devices deliver more than they promise.
void warn_if_inexact(const KernelInfo& info, const OpenClDevice& device);

} // namespace Bacon::inline BACON_ABI::detail
