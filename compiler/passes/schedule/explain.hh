#pragma once

#include "passes/schedule/estimate.hh"
#include "passes/schedule/schedule.hh"

namespace bacon::passes {

/// Notes the accesses that a schedule leaves slow, and the line that costs most under it.
void explain_costs(const ir::Symbols& symbols, const Launch& launch, const Schedule& schedule,
                   Estimate model, const std::vector<Location>& ordered_sums, Notes& notes);

} // namespace bacon::passes
