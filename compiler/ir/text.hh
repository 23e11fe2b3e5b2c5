#pragma once

#include "ir/ir.hh"

namespace bacon::ir {

/// The text form: one op to a line, with regions indented.
[[nodiscard]] std::string to_text(const Kernel& kernel);

} // namespace bacon::ir
