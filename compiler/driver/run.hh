// The commands that need OpenCL. A driver may bring another version of LLVM, which would crash a
// process that holds ours, so they end by becoming a helper program.
#pragma once

#include "driver/command_line.hh"

namespace bacon::driver {

/// Returns only if the source has errors.
void run_kernel(const Request& request);

[[noreturn]] void list_devices();

} // namespace bacon::driver
