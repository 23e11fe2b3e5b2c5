#pragma once

#include "driver/command_line.hh"
#include "emit/wrapper/implementation.hh"

namespace bacon::driver {

struct Compilation {
    ir::Module module;
    emit::Implementation implementation;
    std::vector<std::string> files_read;
};

/// Prints the file's messages, and its explanation if asked. Gives nothing after an error.
[[nodiscard]] std::optional<Compilation> compile(const std::string& source, const Request& request);

} // namespace bacon::driver
