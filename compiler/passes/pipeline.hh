#pragma once

#include "passes/plan.hh"

namespace bacon::passes {

/// A kernel, ready to print.
struct Program {
    ir::Kernel host; ///< Its `launch` has no region, and the operands are the work-items' scalars.
    std::set<ir::MemoryId> read, written; ///< By the host or by any instance.
    int rank = 0;                         ///< Of the range.

    /// The rest is there only if the kernel launches.
    std::optional<Plan> plan;
    std::array<std::optional<ir::Kernel>, 4> variants; ///< One that is missing is like the last.
    ir::Values arguments;   ///< Values of the host's that the work-items take.
    ir::Values specialised; ///< And those that they are built for.
};

/// Runs every pass. Gives nothing if that has reported an error.
[[nodiscard]] std::optional<Program> compile(ir::Kernel kernel, Context& context);

} // namespace bacon::passes
