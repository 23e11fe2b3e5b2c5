// A module as a program loads it at run time: the class's statements, and tables for its types.
#pragma once

#include "emit/wrapper/implementation.hh"

namespace bacon::emit {

/// The symbol of the `Bacon::detail::plugin::KernelRow`s. runtime/plugin/ knows it too.
inline constexpr const char* plugin_root = "bacon_kernels";

/// C++ that needs no standard library, and is to be linked with the objects of `code`. A kernel
/// that has no program gets only its signature.
[[nodiscard]] std::string plugin_source(const ir::Module& module,
                                        const std::vector<ir::Program>& programs,
                                        const std::vector<std::vector<MachineCode>>& code,
                                        const Options& options);

} // namespace bacon::emit
