// A file's kernels as `bacon run` and Python load them.
#pragma once

#include "driver/command_line.hh"

#include <optional>

namespace bacon::driver {

struct Plugin {
    std::string bytes;
    std::vector<std::string> files_read;
};

/// Of the request's first source. It prints what `compile` does, and gives nothing after an error.
/// If nothing has changed it compiles nothing, and a cache that is damaged costs only time.
[[nodiscard]] std::optional<Plugin> plugin_for(const Request& request);

} // namespace bacon::driver
