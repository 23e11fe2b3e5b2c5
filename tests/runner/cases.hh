#pragma once

#include "expectations.hh"

#include "plugin/kernel_table.hh"

namespace runner {

/// Calls the case's kernel, and throws to say how the outcome differs from what the case states.
void run_case(const Case& test, const Bacon::detail::KernelTable& kernels);

} // namespace runner
