#pragma once

#include "ir/ir.hh"

namespace bacon::ir {

/// The first rule of the IR that `kernel` breaks, if any.
[[nodiscard]] std::optional<std::string> find_flaw(const Symbols& symbols,
                                                   const Function& function);

} // namespace bacon::ir
