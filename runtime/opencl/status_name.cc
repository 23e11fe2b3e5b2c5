#include <Bacon/Error.hh>

#include <CL/cl_ext.h>

namespace Bacon::inline BACON_ABI::detail {

const char* status_name(int status) {
    switch (status) {
#define STATUS(name)                                                                               \
    case name:                                                                                     \
        return #name;
#include "opencl/statuses.def"
#undef STATUS
    // A device of a later version than we ask for may give these.
    case -69: return "CL_INVALID_PIPE_SIZE";
    case -70: return "CL_INVALID_DEVICE_QUEUE";
    case -71: return "CL_INVALID_SPEC_ID";
    case -72: return "CL_MAX_SIZE_RESTRICTION_EXCEEDED";
    default: return "CL_UNKNOWN_ERROR";
    }
}

} // namespace Bacon::inline BACON_ABI::detail
