#include <Bacon/detail/Native.hh>

#include "array/storage.hh"
#include "opencl/buffer.hh"
#include "opencl/division_trap.hh"
#include "opencl/driver_folder.hh"

#include <fstream>
#include <sstream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// The device, for a host that is about to run OpenCL of its own on it.
const OpenClDevice& hosts_device() {
    const OpenClDevice& device = opencl_device();
    note_that_host_uses_opencl();
    let_kernels_divide_by_zero();
    return device;
}

} // namespace

NativeDevice native_device() {
    const OpenClDevice& device = hosts_device();
    return {device.id, device.context, device.queue};
}

cl_mem native_buffer(const ArrayBase& array) {
    const auto storage = Handles::storage(array);
    if (!storage) return nullptr;
    if (Handles::is_slice(array)) throw Error("a slice has no OpenCL buffer of its own; clone it");
    require_not_exiting();
    const OpenClDevice& device = hosts_device();
    cl_mem buffer = handle_of(storage->to_device(device, Access::read_write));
    check(clFinish(device.queue));
    return buffer;
}

cl_mem make_image(const cl_image_format& format, const cl_image_desc& shape, const void* pixels) {
    return create(clCreateImage, hosts_device().context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                  &format, &shape, const_cast<void*>(pixels));
}

cl_program build_program_file(const std::string& path) {
    require_not_exiting();
    std::ostringstream contents;
    if (!(contents << std::ifstream(path).rdbuf()))
        throw Error(path + ": cannot be read, or is empty");
    const std::string source = contents.str();
    const char* text = source.c_str();
    const OpenClDevice& device = hosts_device();
    if (const auto lack = lack_of_room_to_compile(device, source))
        throw Error(path + ": does not build: " + *lack);
    OwnedProgram program(create(clCreateProgramWithSource, device.context, 1, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &device.id, "", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        throw Error(
            path + ": does not build:\n" +
            query_text(clGetProgramBuildInfo, program.get(), device.id, CL_PROGRAM_BUILD_LOG));
    check(status);
    return program.release();
}

} // namespace Bacon::inline BACON_ABI::detail
