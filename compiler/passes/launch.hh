// The passes that plan a launch for every variant at once.
#pragma once

#include "passes/plan.hh"

namespace bacon::passes {

/// The variables that `body` accesses and does not declare.
[[nodiscard]] std::set<ir::MemoryId> host_variables(const ir::Kernel& kernel,
                                                    const ir::Region& body);

/// Gives each instance its own copy of the host's variables that it stores to.
void privatise(ir::Kernel& kernel);

/// Reports misuses of `@reduce`, and warns of races.
void lint(const ir::Kernel& kernel, const ir::Op& launch, Context& context);

/// Takes the body out of the launch, which stays behind to mark its place.
[[nodiscard]] Plan open_plan(ir::Kernel& kernel, ir::Op& launch);

/// Notes whether the user's instances talk to each other, which ties them to one rank of a cluster.
void find_atomics(ir::Kernel& kernel, Plan& plan, Context& context);

/// Marks the arrays that need no zeroing, because the launch writes all of them.
void skip_zeroing(ir::Kernel& kernel, Plan& plan, Context& context);

/// Points each `reduce` at the copies of its target.
void lower_reductions(ir::Kernel& kernel, Plan& plan, Context& context);

/// Ensures: the body touches no variable of the host's, and takes few enough scalars from it.
void capture(ir::Kernel& kernel, Plan& plan, Context& context);

void multiply_out_powers(ir::Kernel& kernel, Plan& plan, Context& context);

/// Spells each position as a group, which `tile` ops give, and a member of it, which `lane` ops do.
void place_members(ir::Kernel& kernel, Plan& plan, Context& context);

/// Ensures: the body's own control flow is the same for a whole group, and all else is in pieces.
/// A variable that is declared outside the pieces and used in them is each member's own.
void cut_at_barriers(ir::Kernel& kernel, Plan& plan, Context& context);

/// Makes the fast body: the general one without its edge tests and clamps.
void find_interior(ir::Kernel& kernel, Plan& plan, Context& context);

/// Takes from the fast body each check that the host can make once for the whole launch.
void prove(ir::Kernel& kernel, Plan& plan, Context& context);

/// Keeps an instance's own element in a register while a loop updates it.
void accumulate(ir::Kernel& kernel, Plan& plan, Context& context);

/// Holds every heuristic about lanes, tiles and blocks.
void choose(ir::Kernel& kernel, Plan& plan, Context& context);

/// Finds the operands of the register tile that can be copied ahead of the loop.
void find_operands(ir::Kernel& kernel, Plan& plan, Context& context);

/// Has the host cut the range into blocks, and make the scratch arrays that this needs.
void cut_range(ir::Kernel& kernel, Plan& plan, Context& context);

/// Adds the host code that combines each target's copies into it.
void combine_reductions(ir::Kernel& kernel, Plan& plan, Context& context);

/// The values that the body's program is built for: the sizes of its arrays and its group, and loop
/// bounds that come from `const` parameters.
[[nodiscard]] ir::Values specialise(ir::Kernel& kernel, Plan& plan, Context& context);

} // namespace bacon::passes
