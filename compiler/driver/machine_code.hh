#pragma once

#include "driver/command_line.hh"
#include "emit/wrapper/implementation.hh"

namespace bacon::driver {

/// For each program, its code for each processor that `--cpu` asks for, as a class holds it.
[[nodiscard]] std::vector<std::vector<emit::MachineCode>>
make_machine_code(const std::vector<ir::Program>& programs, const ir::Module& module,
                  const Request& request);

/// Whether a plugin is for an architecture whose code Bacon can neither make nor link.
[[nodiscard]] bool needs_host_compiler(const Request& request);

/// That code and the host's, as the bytes that a `Bacon::detail::Plugin` loads.
[[nodiscard]] std::string make_plugin(const std::vector<ir::Program>& programs,
                                      const ir::Module& module, const Request& request);

} // namespace bacon::driver
