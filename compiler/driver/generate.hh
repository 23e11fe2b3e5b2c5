#pragma once

#include "driver/command_line.hh"

namespace bacon::driver {

/// `bacon Foo.bc ...`: writes the outputs of every source, or else nothing. Says whether it did.
[[nodiscard]] bool generate(const Request& request);

} // namespace bacon::driver
