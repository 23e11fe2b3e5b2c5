// The stages of `differentiate`, in their order. Any may throw a `Refusal`.
#pragma once

#include "messages/notes.hh"
#include "passes/derive/activity.hh"

namespace bacon::passes::derive {

/// Forward mode: computes beside each active value its derivative by each input.
/// Requires: the scope has no launch, and hands no array on.
void push_tangents(Symbols& symbols, Region& scope);

// These make a scope ready for reverse mode, and keep its meaning.

/// Gives indices to the accesses that reach an element of an `Array` by a reference.
void index_references(Symbols& symbols, Region& scope);

/// After a loop that keeps the least or the greatest of some numbers, computes the winner again.
/// The derivative follows that, and need not go through the loop.
void revisit_winners(Symbols& symbols, Region& scope, const Activity& activity);

/// Keeps in a variable an element that an instance reads after it has written it.
void cache_elements(Symbols& symbols, Region& scope, const Activity& activity);

/// Ensures: in an active launch, one instance at most stores to each active float, and one
/// `@reduce` at most applies `min` or `max` to it. A load `is_sole_writer` if no other instance may
/// write there, and any other load sees what was there before the launch.
void elect_writers(Symbols& symbols, Region& scope, const Activity& activity);

/// What later passes need to know of the code that reverse mode has made.
struct Reversal {
    std::set<std::int64_t> repeated_faults; ///< Of checks that have been made once already.
    std::set<MemoryId> adjoints;            ///< Arrays of derivatives.
};

/// Reverse mode. `rest` is what follows the scope in its region.
void pull_adjoints(Symbols& symbols, Region& scope, Region& rest, Reversal& reversal);

/// Removes whatever serves only memories from `first_new` on that nothing reads.
void remove_dead_code(Symbols& symbols, Function& host, MemoryId first_new,
                      const Reversal& reversal);

/// Turns the sums that the reversed launches scatter into plain additions, or into launches that
/// gather them.
void gather_sums(Symbols& symbols, Function& host, const Reversal& reversal, Notes& notes);

/// Drops the guards against `0 * inf` that a later one makes good, and merges the last with its
/// sum. Requires: no `follow` is left.
void merge_guards(Symbols& symbols, Function& host);

/// Drops the loads of adjoints that are still zero, and the stores that nothing will read.
void trim_adjoints(Symbols& symbols, Function& host, const Reversal& reversal);

} // namespace bacon::passes::derive
