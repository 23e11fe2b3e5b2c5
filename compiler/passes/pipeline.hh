#pragma once

#include "context.hh"
#include "ir/program.hh"

namespace bacon::passes {

/// Runs every pass. Gives nothing if that has reported an error.
[[nodiscard]] std::optional<ir::Program> compile(ir::Kernel kernel, Context& context);

} // namespace bacon::passes
