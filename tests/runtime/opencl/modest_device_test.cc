// Generated kernels on a device that promises little. The functions here stand before OpenCL's.
#include "gen/Demanding.hh"

#include "../helpers.hh"

#include <CL/cl.h>
#include <dlfcn.h>

namespace {
bool refuses_builds = false;
}

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t room, void* answer,
                       size_t* bytes) {
    const cl_int status = REAL(clGetDeviceInfo)(id, name, room, answer, bytes);
    if (name == CL_DEVICE_SINGLE_FP_CONFIG)
        *static_cast<cl_device_fp_config*>(answer) = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    if (name == CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) *static_cast<cl_ulong*>(answer) = 415;
    return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
    if (refuses_builds) return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, ids, options, notify, data);
}

namespace {

template <class Action>
std::string warnings_of(Action action) {
    testing::internal::CaptureStderr();
    action();
    return testing::internal::GetCapturedStderr();
}

TEST(Exact, SaysWhatTheDeviceDoesNotPromise) {
    Bacon::Array<int> ints(1);
    Bacon::Array<float> floats(1, {3});
    EXPECT_EQ(warnings_of([&] { Demanding().add_ints(ints); }), "");
    const std::string adding = warnings_of([&] { Demanding().add_floats(floats); });
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "in add_floats: --exact may not give", adding);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "keep subnormal floats", adding);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "sqrt", adding);
    const std::string rooting = warnings_of([&] { Demanding().take_roots(floats); });
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "division and sqrt correctly", rooting);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "subnormal", rooting);
    EXPECT_FLOAT_EQ(floats.get(0), 2);
}

TEST(Tables, AreBlamedOnlyIfTheDriverRefusesThem) {
    Bacon::Array<int> numbers(1);
    refuses_builds = true;
    const std::string error = error_of([&] { Demanding().look_up(numbers); });
    refuses_builds = false;
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        "Demanding.bc:27: in look_up: the constexpr tables take 416 bytes of "
                        "constant memory, but the limit is 415 on ",
                        error);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "pass the largest, many, as an Array", error);
    Demanding().look_up(numbers);
    EXPECT_EQ(numbers.get(0), 6);
}

} // namespace
