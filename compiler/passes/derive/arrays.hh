// Reverse mode takes an array that is handed on for a new one with the same contents. These keep
// that true to the program, and take back the copies that it leads to where they are not needed.
#pragma once

#include "passes/derive/common.hh"

namespace bacon::passes::derive {

/// What running an op may change, of what exists before it.
struct Changes {
    std::set<MemoryId> memories; ///< Under their own names, or through views.
    std::set<Value> shares;
};
[[nodiscard]] Changes changes_of(const Symbols& symbols, const Op& root);

/// Settles each test of whether two arrays are the same, where they cannot be.
void fold_identities(Symbols& symbols, Function& host);

/// Uses the array itself in place of each view that can only stand for it.
void collapse_views(Symbols& symbols, Function& host);

/// Throws a `Refusal` if the scope writes an array from outside it, or one that another name may
/// still reach.
void check_writes(const Symbols& symbols, Scope scope);

/// Drops each copy of an array that nothing would miss.
void drop_clones(Symbols& symbols, Function& host, MemoryId first_new);

/// Sets the `aliases` that involve memories from `first_new` on.
void note_aliases(Symbols& symbols, const Function& host, MemoryId first_new);

} // namespace bacon::passes::derive
