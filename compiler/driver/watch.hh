#pragma once

#include "driver/command_line.hh"

namespace bacon::driver {

/// `bacon run --watch`. Only a signal ends it.
[[noreturn]] void run_on_each_change(const Request& request);

} // namespace bacon::driver
