#pragma once

#include "emit/cpu/processor.hh"
#include "ir/program.hh"

namespace bacon::emit {

/// OpenCL C that defines the built-in functions which a driver would supply.
[[nodiscard]] std::string define_builtins(const ir::Variant& variant, const Processor& processor);

} // namespace bacon::emit
