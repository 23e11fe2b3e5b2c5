// What a launch needs of a device, for the fields of the runtime's `KernelInfo`.
#pragma once

#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

[[nodiscard]] bool uses_double(const ir::CompiledLaunch& launch);
[[nodiscard]] bool uses_long_atomics(const ir::CompiledLaunch& launch);

// These two give C++ initialisers.
[[nodiscard]] std::string exactness_of(const ir::CompiledLaunch& launch, const Options& options);
[[nodiscard]] std::string tables_of(const ir::CompiledLaunch& launch,
                                    const std::vector<std::string>& files);

} // namespace bacon::emit
