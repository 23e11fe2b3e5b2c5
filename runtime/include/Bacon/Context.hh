#pragma once

#include <Bacon/detail/Version.hh>

namespace Bacon {
inline namespace BACON_ABI {

/// Set before the first call to prefer a CPU to a GPU. `BACON_DEVICE` overrides it.
extern bool use_opencl_cpu;

class Context; ///< Defined by <Bacon/OpenCL.hh>.

} // namespace BACON_ABI
} // namespace Bacon
