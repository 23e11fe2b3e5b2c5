// The OpenCL objects that <Bacon/OpenCL.hh> wraps. The runtime keeps its reference to each.
#pragma once

#include <Bacon/detail/ArrayBase.hh>

#include <CL/cl.h>
#include <string>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

struct NativeDevice {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
};

[[nodiscard]] NativeDevice native_device();

/// Holds the array's contents, and may be written. Null if the array is empty.
[[nodiscard]] cl_mem native_buffer(const ArrayBase& array);

// The caller owns what these two return.
[[nodiscard]] cl_mem make_image(const cl_image_format& format, const cl_image_desc& shape,
                                const void* pixels);
[[nodiscard]] cl_program build_program_file(const std::string& path);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
