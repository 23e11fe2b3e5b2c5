#pragma once

#include "driver/command_line.hh"
#include "ir/program.hh"
#include "messages/diagnostics.hh"

namespace bacon::driver {

struct Compilation {
    ir::Module module;
    std::vector<ir::Program> programs; ///< Of the kernels that the request needs.
    std::vector<std::string> files_read;
    std::map<std::string, bool> paths_tried; ///< With whether each exists.
    Diagnostics diagnostics;
    std::string explanation;
};

/// Prints the file's messages, and its explanation if asked. Gives nothing after an error.
[[nodiscard]] std::optional<Compilation> compile(const std::string& source, const Request& request);

} // namespace bacon::driver
