// OpenCL's C interface, with owners for its objects and exceptions for its status codes.
#pragma once

#include "device/errors.hh"
#include "opencl/process.hh"

#include <CL/cl.h>
#include <memory>
#include <string>

namespace Bacon::inline BACON_ABI::detail {

/// Not of a derived class, whose name would show if it were not caught.
[[nodiscard]] inline Error driver_error(cl_int status) {
    return std::string(driver_error_heading) + status_name(status);
}

inline void check(cl_int status) {
    if (status != CL_SUCCESS) throw driver_error(status);
}

template <auto release>
struct Releaser {
    template <class Object>
    void operator()(Object* object) const {
        if (!is_forked() && !is_exiting()) release(object);
    }
};

using OwnedBuffer = std::unique_ptr<_cl_mem, Releaser<clReleaseMemObject>>;
using OwnedContext = std::unique_ptr<_cl_context, Releaser<clReleaseContext>>;
using OwnedEvent = std::unique_ptr<_cl_event, Releaser<clReleaseEvent>>;
using OwnedKernel = std::unique_ptr<_cl_kernel, Releaser<clReleaseKernel>>;
using OwnedProgram = std::unique_ptr<_cl_program, Releaser<clReleaseProgram>>;

/// Calls a `clCreate...` function, whose last argument receives the status.
template <class Create, class... Arguments>
auto create(Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto object = function(arguments..., &status);
    check(status);
    return object;
}

/// Calls a `clGet...Info` function, whose last three arguments receive the answer.
template <class T, class Query, class... Arguments>
T query(Query function, Arguments... arguments) {
    T answer{};
    check(function(arguments..., sizeof answer, &answer, nullptr));
    return answer;
}

template <class Query, class... Arguments>
std::string query_text(Query function, Arguments... arguments) {
    std::size_t bytes = 0;
    check(function(arguments..., 0, nullptr, &bytes));
    std::string text(bytes, '\0');
    if (bytes != 0) check(function(arguments..., bytes, text.data(), nullptr));
    return text.substr(0, text.find('\0'));
}

} // namespace Bacon::inline BACON_ABI::detail
