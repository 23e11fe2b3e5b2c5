// In OpenCL C an integer may be divided by zero, though Bacon's own kernels never do it. PoCL
// allows it with a handler of SIGFPE that steps over the instruction, be it even the host's.
#pragma once

#include <Bacon/detail/Version.hh>

#include <csignal>

namespace Bacon::inline BACON_ABI::detail {

/// Remembers a handler that the driver installed, and that is about to be replaced by the host's.
void keep_drivers_division_handler(const struct sigaction& handler);

/// From now on, a kernel's SIGFPE goes to that handler, and any other where it went before.
void let_kernels_divide_by_zero();

} // namespace Bacon::inline BACON_ABI::detail
