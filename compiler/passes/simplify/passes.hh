// The passes that suit any function, at any point of the pipeline.
#pragma once

#include "analysis/loops.hh"
#include "ir/walk.hh"
#include "messages/notes.hh"

namespace bacon::passes {

/// Turns variables that are only accessed at constant places into SSA values.
void promote(ir::Symbols& symbols, ir::Function& function);

/// Fuses each product with the sums that take it in the same expression of the source.
/// Requires: nothing has been folded, which would make that depend on a function's callers.
void contract(ir::Symbols& symbols, ir::Function& function, bool may_fuse);

/// Simplifies arithmetic and control flow, and computes equal values once. Ends with `prune`.
void fold(ir::Symbols& symbols, ir::Function& function);

/// Removes what has no effect on any result. Says whether that emptied part of a branch.
bool prune(ir::Symbols& symbols, ir::Function& function);

/// Makes one of the host's `int`s that constructs give or carry, where they are always equal. Says
/// whether there were any.
bool merge_equal_results(ir::Symbols& symbols, ir::Function& host);

/// Moves what a loop does not change to before it.
void hoist(ir::Symbols& symbols, ir::Function& function);

/// Declares each variable that a loop uses in the innermost block or branch that holds all its
/// uses.
void narrow_scopes(ir::Symbols& symbols, ir::Function& function);

/// Moves into a branch the choices after it that one of its sides decides. Says whether it did.
bool thread_branches(ir::Symbols& symbols, ir::Function& function);

/// Has loops that test `i + c < n`, or two limits, compare a counter with one. Says whether it did.
bool simplify_loop_tests(ir::Symbols& symbols, ir::Function& function);

/// Computes from its counter each integer that a loop moves by the same step on every trip.
bool replace_inductions(ir::Symbols& symbols, ir::Function& function);

/// Gives a loop an `int` for its counter, where its ends are sure to fit one. Says whether it did.
bool use_int_counters(ir::Symbols& symbols, ir::Function& function);

/// The same for one loop, before which the builder stands. Requires: the counter fits, at its limit
/// too.
void count_in_ints(ir::Builder& builder, ir::Op& loop, const analysis::CountedLoop& counting);

/// Unrolls short loops whose counters index variables, so that those can be promoted, or a short
/// last axis of an array.
bool unroll(ir::Symbols& symbols, ir::Function& function);

/// The same, but leaves a loop over channels that might become an axis of its launch.
bool unroll_but_for_channels(ir::Symbols& symbols, ir::Function& host);

/// Requires: there are some, and each makes a few trips at most.
void unroll_these(ir::Symbols& symbols, ir::Function& function, const std::set<ir::Label>& loops);

/// Puts in the values that are `known`, and unrolls the loops that this makes short.
void use_known_values(ir::Symbols& symbols, ir::Function& function, const ir::Substitution& known,
                      bool may_unroll);

/// Unrolls every innermost loop that is short and small, as over a stencil's window.
bool unroll_windows(ir::Symbols& symbols, ir::Function& function);

/// Names the memory of each access whose pointer is known. Says whether there was any.
bool resolve_known_pointers(ir::Symbols& symbols, ir::Function& function);

/// Has each access at a fixed place in one of several variables try each, so that those can be
/// promoted, and the arrays in them found. Says whether there was any.
bool resolve_chosen_variables(ir::Symbols& symbols, ir::Function& function);

/// The arrays that an instance may reach by their addresses, when it chooses among them.
enum class ByAddress { none, unwritten, all };

/// Ensures: every access names its memory. One through an unknown pointer tries each in turn, or
/// names a memory with `choices`.
void resolve_pointers(ir::Symbols& symbols, ir::Function& function, ByAddress which);

/// Requires: every access names its memory, and equal extents are one value.
/// Ensures: an access has one index for each dimension of its memory, or else only an offset.
void fit_slices(ir::Symbols& symbols, ir::Function& function);

/// Says which arrays `resolve_pointers` left to be reached by address.
void explain_choices(const ir::Kernel& kernel, Notes& notes);

enum class Split {
    narrow_arithmetic, ///< Up to four components, but for loads and stores of arrays.
    host,              ///< Everything outside the launches.
    outside_per_lane,
    everything,
};

/// Turns operations on the user's vectors into one for each component.
void split_vectors(ir::Symbols& symbols, ir::Function& function, Split which);

} // namespace bacon::passes
