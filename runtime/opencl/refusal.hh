// Finds out why a driver would not build or launch a program.
#pragma once

#include "opencl/device.hh"

#include <Bacon/detail/Call.hh>

namespace Bacon::inline BACON_ABI::detail {

/// Only for after a refusal: many drivers take larger tables than they promise to.
void require_tables_fit(const KernelInfo& info, const OpenClDevice& device);

/// Throws an error with the cause of a failed build. Bacon takes the blame if none is found.
[[noreturn]] void explain_refusal(const KernelInfo& info, const OpenClDevice& device,
                                  cl_program program, cl_int status);

} // namespace Bacon::inline BACON_ABI::detail
