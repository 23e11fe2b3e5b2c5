// Drivers that this machine lacks. The functions here stand between the runtime and OpenCL.
#include "../helpers.hh"

#include "array/pooled_memory.hh"

#include <Bacon/detail/Devices.hh>

#include <CL/cl.h>
#include <atomic>
#include <cl_perror.hh>
#include <dlfcn.h>
#include <map>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;

namespace {

/// What the device says of itself instead. An empty answer is a failure to give one.
std::map<cl_device_info, std::string> claims;
cl_int launch_outcome = CL_COMPLETE;
std::atomic<int> builds{0}, buffers{0}, events{0};

template <class T>
std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

} // namespace

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t room, void* answer,
                       size_t* bytes) {
    if (!claims.contains(name)) return REAL(clGetDeviceInfo)(id, name, room, answer, bytes);
    if (answer) claims[name].copy(static_cast<char*>(answer), room);
    if (bytes) *bytes = claims[name].size();
    return claims[name].empty() ? CL_INVALID_DEVICE : CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void* answer,
                      size_t* bytes) {
    if (launch_outcome == CL_COMPLETE)
        return REAL(clGetEventInfo)(event, name, room, answer, bytes);
    *static_cast<cl_int*>(answer) = launch_outcome;
    return CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
    ++builds;
    return REAL(clBuildProgram)(program, count, ids, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
    ++buffers;
    return REAL(clCreateBuffer)(context, flags, bytes, host, status);
}

cl_int clReleaseMemObject(cl_mem buffer) {
    --buffers;
    return REAL(clReleaseMemObject)(buffer);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
    const cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local,
                                                       count, after, event);
    if (event && status == CL_SUCCESS) ++events;
    return status;
}

cl_int clReleaseEvent(cl_event event) {
    --events;
    return REAL(clReleaseEvent)(event);
}

namespace {

TEST(Driver, ThatGivesUpOnALaunchIsNotTakenToHaveFinished) {
    launch_outcome = CL_OUT_OF_RESOURCES;
    EXPECT_ERROR(scale(counting(2), 2), "OpenCL Error (kernel scale): CL_OUT_OF_RESOURCES");
    launch_outcome = CL_COMPLETE;
    EXPECT_EQ(values_of(scale(counting(2), 2)), (Ints{2, 4}));
}

TEST(Driver, GetsBackEveryBufferAndEvent) {
    const auto held_after_calls = [] {
        {
            Ints memory(32);
            auto marks = Array<int>::view(memory.data(), 32);
            EXPECT_ERROR_WITH(blur(marks, index_fault), "outside");
            gather(counting(2), marks);
            flip(marks, marks);
        }
        drain_pool();
        return Ints{buffers, events};
    };
    const Ints first = held_after_calls();
    EXPECT_EQ(held_after_calls(), first);
}

TEST(Driver, BuildsAtTheFirstLaunchAndNotForANewSize) {
    const KernelInfo info = plain_kernel("scale", scale_info.sources[0]);
    const int before = builds;
    const auto builds_after = [&](std::size_t size) {
        Call call(Kernel(), info);
        Buffer& values = call.bind("values", counting(size), Access::read_write);
        call.launch({{size, 1, 1}}, {{values, Access::read}, {values, Access::write}, 2});
        call.finish();
        return builds - before;
    };
    EXPECT_EQ((Ints{builds_after(0), builds_after(3), builds_after(50)}), (Ints{0, 1, 1}));
}

TEST(Driver, IsPassedOverIfItsDeviceCannotRunKernels) {
    const std::pair<cl_device_info, std::string> flaws[] = {
        {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 "},
        {CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"},
        {CL_DEVICE_ENDIAN_LITTLE, bytes_of<cl_bool>(CL_FALSE)},
        {CL_DEVICE_COMPILER_AVAILABLE, bytes_of<cl_bool>(CL_FALSE)},
        {CL_DEVICE_NAME, ""}};
    for (const auto& flaw : flaws) {
        claims = {flaw, {CL_DEVICE_EXTENSIONS, " "}};
        EXPECT_ERROR_WITH((void)list_opencl_devices(), "offers no device for OpenCL 1.2")
            << flaw.first;
    }
    claims.clear();
    EXPECT_FALSE(list_opencl_devices().empty());
}

void runs_on_a_modest_gpu() {
    const Setting any("BACON_DEVICE", "");
    claims = {{CL_DEVICE_TYPE, bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU)},
              {CL_DEVICE_NAME, "Modest"},
              {CL_DEVICE_EXTENSIONS, " "},
              {CL_DEVICE_GLOBAL_MEM_SIZE, bytes_of<cl_ulong>(1000)},
              {CL_DEVICE_MAX_PARAMETER_SIZE, bytes_of<std::size_t>(40)}};
    EXPECT_ERROR(scale(counting(200), 2),
                 "in scale: the arrays need 1600 bytes, but the limit is 1000 on Modest");
    Array<int> visits(1);
    EXPECT_ERROR(gather(counting(1), visits),
                 "in gather: the arguments take 52 bytes, but the limit is 40 on Modest");
    KernelInfo info = plain_kernel("precise", "");
    info.uses_double = true;
    EXPECT_ERROR_WITH(Call(Kernel(), info).launch({}, {}),
                      "in precise: the kernel uses double, which Modest lacks");
}

TEST(Driver, OfAModestGpuHasItsLimitsNamed) { EXPECT_IN_NEW_PROCESS(runs_on_a_modest_gpu); }

TEST(Status, IsPrintedByName) {
    testing::internal::CaptureStderr();
    cl_perror(CL_INVALID_VALUE);
    cl_perror(-12345);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "CL_INVALID_VALUE\nCL_UNKNOWN_ERROR\n");
}

} // namespace
