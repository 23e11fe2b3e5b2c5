#include "opencl/refusal.hh"

#include "device/errors.hh"
#include "opencl/driver_folder.hh"

namespace Bacon::inline BACON_ABI::detail {

void require_tables_fit(const KernelInfo& info, const OpenClDevice& device) {
    const Tables& tables = info.tables;
    if (tables.bytes <= device.constant_bytes) return;
    throw kernel_error(info,
                       "the constexpr tables take " + std::to_string(tables.bytes) +
                           " bytes of constant memory, but the limit is " +
                           std::to_string(device.constant_bytes) + " on " + device.name +
                           "; pass the largest, " + tables.largest + ", as an Array",
                       tables.use);
}

void explain_refusal(const KernelInfo& info, const OpenClDevice& device, cl_program program,
                     cl_int status) {
    if (const auto lack = lack_of_ample_room(device)) throw kernel_error(info, *lack);
    require_tables_fit(info, device);
    if (status != CL_BUILD_PROGRAM_FAILURE) throw driver_error(status);
    throw kernel_error(
        info, "the driver of " + device.name +
                  " refused the OpenCL that Bacon generated. This is a bug in Bacon, not in "
                  "your kernel; please report it with this log:\n" +
                  query_text(clGetProgramBuildInfo, program, device.id, CL_PROGRAM_BUILD_LOG));
}

} // namespace Bacon::inline BACON_ABI::detail
