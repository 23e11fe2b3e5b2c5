// The errors of a call, worded for the kernel's author.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/Call.hh>

#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// Starts the text of a driver's failure, which is worded where the kernel is not known.
inline constexpr std::string_view driver_error_heading = "OpenCL Error: ";

/// Puts the kernel's name to such a failure, and leaves any other error as it is.
[[nodiscard]] Error attributed_error(const KernelInfo& info, const Error& error);

/// "Blur.bc:14: in blur: text", or "in blur: text" if the site has no file.
[[nodiscard]] Error kernel_error(const KernelInfo& info, const std::string& text, Site site = {});

/// Prints "bacon: warning: in blur: text" to standard error, about a call that goes on.
void warn(const KernelInfo& info, const std::string& text);

/// `rank` is that of the instance's range, or 0 in SETUP.
[[nodiscard]] Error fault_error(const KernelInfo& info, const FaultRecord& record, int rank);

} // namespace Bacon::inline BACON_ABI::detail
