#pragma once

#include "ir/ir.hh"

namespace bacon::ir {

/// The first rule of the IR that `kernel` breaks, if any.
[[nodiscard]] std::optional<std::string> find_flaw(const Kernel& kernel);

} // namespace bacon::ir
