// The passes that know nothing of ranges or lanes. Each has a file of its own name.
#pragma once

#include "ir/ir.hh"

namespace bacon::passes {

/// Turns variables that are only accessed at constant places into SSA values.
void promote(ir::Kernel& kernel);

/// Fuses each product with the sums that take it in the same expression of the source.
/// Requires: nothing has been folded, which would make that depend on a function's callers.
void contract(ir::Kernel& kernel, bool may_fuse);

/// Simplifies arithmetic and control flow, and computes equal values once. Ends with `prune`.
void fold(ir::Kernel& kernel);

/// Removes what has no effect on any result. Says whether that emptied part of a branch.
bool prune(ir::Kernel& kernel);

/// Moves what a loop does not change to before it.
void hoist(ir::Kernel& kernel);

/// Unrolls short loops whose counters index variables, so that those can be promoted.
bool unroll(ir::Kernel& kernel);

/// Names the memory of each access whose pointer is known. Says whether there was any.
bool resolve_known_pointers(ir::Kernel& kernel);

/// Ensures: every access names its memory; one through an unknown pointer tries each that it may
/// be.
void resolve_pointers(ir::Kernel& kernel);

enum class Split {
    narrow_arithmetic, ///< Up to four components, but for loads and stores of arrays.
    host,              ///< Everything outside the launch.
    outside_per_lane,
    everything,
};

/// Turns operations on the user's vectors into one for each component.
void split_vectors(ir::Kernel& kernel, Split which);

/// Ensures: no integer division traps and no conversion overflows, as OpenCL C's would.
void guard_arithmetic(ir::Kernel& kernel);

} // namespace bacon::passes
