// The errors of a call, worded for the kernel's author.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/Call.hh>

namespace Bacon::inline BACON_ABI::detail {

/// "Blur.bc:14: in blur: text", or "in blur: text" if the site has no file.
[[nodiscard]] Error kernel_error(const KernelInfo& info, const std::string& text, Site site = {});

/// Prints "bacon: warning: in blur: text" to standard error, about a call that goes on.
void warn(const KernelInfo& info, const std::string& text);

/// `record.position` is used only if the fault is an instance's.
[[nodiscard]] Error fault_error(const KernelInfo& info, const FaultRecord& record,
                                bool in_instance);

} // namespace Bacon::inline BACON_ABI::detail
