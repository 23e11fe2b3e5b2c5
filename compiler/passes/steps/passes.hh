// The passes that relate a kernel's launches, and the arrays that pass between them.
#pragma once

#include "context.hh"
#include "ir/program.hh"

namespace bacon::passes {

/// Reports each store of a step to a variable of SETUP. Requires: `promote` has not seen the store.
void check_outer_variables(const ir::Symbols& symbols, const ir::Function& host,
                           Diagnostics& diagnostics);

/// Applies the rules for an array that is passed twice to each kernel that SETUP calls.
/// Requires: `promote`, and no `fold`.
void separate_arguments(ir::Symbols& symbols, ir::Function& host);

/// Makes a view of each array that SETUP picks at run time, and so lets launches name theirs.
/// Ensures: no launch writes an array that it also has under another name.
void make_views(ir::Symbols& symbols, ir::Function& host, bool has_slices,
                Diagnostics& diagnostics);

/// Inlines steps into those that read their results, and merges siblings.
/// Requires: every access names its memory.
void fuse_steps(ir::Symbols& symbols, ir::Function& host, Context& context);

/// Says of each array that still passes between launches why it does, and how.
void explain_intermediates(const ir::Symbols& symbols, const ir::Function& host, Context& context);

/// Whether a launch divides its third axis in two, and is slower for the analyses not seeing that.
[[nodiscard]] bool gains_from_unfolding(const ir::Symbols& symbols, const ir::Op& launch);

/// Has the host choose, for each such launch, a loop of launches in its place: one for each
/// quotient.
void unfold_batches(ir::Symbols& symbols, ir::Function& host, Notes& notes);

/// Releases each array at its last use, and has each launch end before SETUP goes on.
void mark_lifetimes(ir::Symbols& symbols, ir::Function& host);

/// Lets each rank of a cluster run a loop of SETUP only for its own rows, where the loop does
/// nothing but write those. Says which other loops make ranks hold whole arrays.
/// Requires: the launches have been compiled.
void share_rows(ir::Symbols& symbols, ir::Function& host, const ir::Program& program, Notes& notes);

/// For the oracle, in place of views: gives each array an id of its own at run time.
void number_arrays_at_run_time(ir::Symbols& symbols, ir::Function& host);

/// Lets a device keep what SETUP loads only to pass it to launches. Requires: all else is done.
void defer_loads(ir::Program& program, bool is_exact);

} // namespace bacon::passes
