#pragma once

#include "passes/pipeline.hh"

namespace bacon::emit {

/// The name of a kernel in OpenCL C, which promises only ASCII names.
[[nodiscard]] std::string entry_point(std::string name);

/// What every program starts with.
[[nodiscard]] std::string opencl_prelude(const Options& options);

/// The arrays and lists that the work-items take, in the order of their arguments.
[[nodiscard]] std::set<ir::MemoryId> buffers_of(const passes::Program& program);

/// One variant of a kernel, in OpenCL C.
[[nodiscard]] std::string print_opencl(const passes::Program& program, int variant,
                                       const std::vector<std::string>& files);

} // namespace bacon::emit
