// What tools and examples print about devices.
#pragma once

#include <Bacon/detail/Version.hh>

#include <string>
#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

struct DeviceSummary {
    std::string name;
    std::string platform;
    std::string kind; ///< "cpu", "gpu" or "accelerator".
    bool is_default;  ///< Whether calls would run on it.
    bool is_opencl = true;
};

/// OpenCL's in the order that `BACON_DEVICE` counts, from 0, and then the processor itself. Throws
/// if there are none.
[[nodiscard]] std::vector<DeviceSummary> list_devices();

/// Of the device that calls run on.
[[nodiscard]] std::string device_name();

/// For tests with one thread: later calls run "cpu", or through OpenCL "simt", "simd" or "simd8".
void select_variant(std::string_view name);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
