// How a kernel's code takes its arguments from the host, and gives its result back.
#pragma once

#include "frontend/places.hh"

namespace bacon::frontend {

/// The variable, or the container, that stands for parameter number `index`.
[[nodiscard]] Place receive_parameter(Places& places, int index, const Member& parameter,
                                      bool is_const);

/// Makes `source` the part of the C++ result that is at `path`.
void send_result(Places& places, const Place& source, const ir::Path& path = {});

} // namespace bacon::frontend
