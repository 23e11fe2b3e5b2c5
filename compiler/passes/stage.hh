#pragma once

#include "passes/plan.hh"

namespace bacon::passes {

/// Gives simt a register tile and a group, if the tile's operands can be staged in local memory.
void plan_staging(ir::Kernel& kernel, Plan& plan, Context& context);

/// Where an instance lies in the tile of its whole group, along one of the tile's axes.
[[nodiscard]] ir::Value place_in_group(ir::Builder& builder, const Schedule& schedule, int axis);

/// The fast body, for a group whose tile starts at `corner`. If `is_new` is given, only the
/// instances for which it is true store.
[[nodiscard]] ir::Region with_staged_operands(ir::Kernel& kernel, const Plan& plan,
                                              const std::array<ir::Value, 3>& corner,
                                              ir::Value is_new);

} // namespace bacon::passes
