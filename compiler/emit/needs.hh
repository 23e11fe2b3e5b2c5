// What a kernel needs of a device, for the fields of the runtime's `KernelInfo`.
#pragma once

#include "passes/pipeline.hh"

namespace bacon::emit {

[[nodiscard]] bool uses_double(const passes::Program& program);
[[nodiscard]] bool uses_long_atomics(const passes::Program& program);

// These two give C++ initialisers.
[[nodiscard]] std::string exactness_of(const passes::Program& program, const Options& options);
[[nodiscard]] std::string tables_of(const passes::Program& program,
                                    const std::vector<std::string>& files);

} // namespace bacon::emit
