// The passes that make the fast body.
#pragma once

#include "context.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Makes the fast body: the general one without its edge tests and clamps.
void find_interior(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Takes the clamp off each index of the fast body that is a loop's counter or a channel's number.
/// Says whether there was any.
bool unclamp_plain_indices(ir::Symbols& symbols, Launch& launch, Host& host);

/// Puts a branch around each loop that only brings a position back into its range. Says whether
/// there was any.
bool test_before_wrapping_loops(ir::Symbols& symbols, ir::Function& function);

/// Counts the trips of each loop of the fast body whose step only the host knows. Says whether
/// there was any.
bool count_stepping_loops(ir::Symbols& symbols, Launch& launch, Host& host);

/// Has the fast body compare a counter of 32 bits with its limit of 64 in 32 bits. Says whether
/// there was any.
bool narrow_limits(ir::Symbols& symbols, Launch& launch, Host& host);

/// Has the fast body's counted loops count in `int`s, and by one, where the host can bound their
/// ends.
void make_loops_plain(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Puts such a loop before each innermost one whose ends it cannot. Says whether there was any.
bool run_plain_loops_ahead(ir::Symbols& symbols, ir::Function& fast);

/// Turns the fast body's pointers into arrays into indices, where it can, and gives the extent that
/// each such array then has.
[[nodiscard]] std::map<ir::MemoryId, ir::Value> index_pointers(ir::Symbols& symbols, Launch& launch,
                                                               Host& host);

/// The host's values for an array's extents, by their numbers.
using Extents = std::map<std::int64_t, ir::Value>;
[[nodiscard]] std::map<ir::MemoryId, Extents> extents_of_arrays(const ir::Function& host,
                                                                const ir::Substitution& known);

/// Whether an access is inside its array wherever its indices are in range. After `p = c ? a : b`,
/// one to `a` has the extents of whichever was chosen.
[[nodiscard]] bool has_own_extents(const ir::Symbols& symbols, const ir::Op& access,
                                   const Extents& own);

/// Takes from the fast body each check that the host can make once for the whole launch.
/// Requires: there is a fast body.
void prove(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Makes before a loop the checked loads that are the same on each trip. Says whether there was
/// any. Requires: `prove`.
bool lift_loads(ir::Symbols& symbols, Launch& launch, const Host& host, Notes& notes);

/// Has a loop that remembers a place also remember what it loads from there. Says whether there was
/// any. Requires: `prove`.
bool carry_loads(ir::Symbols& symbols, ir::Function& fast);

/// Replaces each load of what has just been stored, and joins stores to one place. Says whether
/// there was any. Requires: `prove`.
bool forward_stores(ir::Symbols& symbols, ir::Function& fast);

/// Replaces each load of what one of a loop's last few trips has stored. Says whether there was
/// any. Requires: `prove`.
bool carry_recurrences(ir::Symbols& symbols, ir::Function& fast);

/// Makes one loop of two that go over an array's rows and columns. Says whether there was any.
/// Requires: `prove`.
bool join_nests(ir::Symbols& symbols, Launch& launch, Host& host);

/// Has an instance check the ends of a loop, and then run a copy that does not check its counter.
/// Says whether there was any.
bool check_before_loops(ir::Symbols& symbols, ir::Function& function);

/// In ops.
inline constexpr int largest_versioned_body = 400;

/// Leaves to another version the atomics by which a `@reduce` may reach a large target.
void set_atomics_aside(ir::Symbols& symbols, Launch& launch, Host& host);

/// Sets the launch's `row_extents`, if it can. Requires: `prove`.
void find_adjoining_rows(const ir::Symbols& symbols, Launch& launch);

/// Cuts in two each loop that compares its counter with an axis, and takes the last trip off one
/// that looks round to its first element. Says whether there was any.
bool cut_at_diagonals(ir::Symbols& symbols, ir::Function& function);

/// Whether only a few loads keep rows from being joined, as in `a[$row, $col] * weights[$col]`.
[[nodiscard]] bool could_join_by_dividing(const ir::Symbols& symbols, const Launch& launch);
/// Lets axis 0 of the fast body run on past a row's end, and sets `row_extents`.
void join_by_dividing(ir::Symbols& symbols, Launch& launch);

/// Makes versions of the fast body for last extents that look short. Requires: `prove`.
void guess_short_axes(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Marks the conditional stores to elements that no other instance writes. Requires: `prove`.
void find_sole_writers(ir::Symbols& symbols, Launch& launch, Context& context);

/// Keeps an instance's own element in a register while a loop updates it. Requires: `prove`.
void accumulate(ir::Symbols& symbols, Launch& launch, Context& context);

/// Whether the fast body saves enough time for its size. Requires: there is one.
[[nodiscard]] bool is_worth_two_bodies(const ir::Symbols& symbols, const Launch& launch);

} // namespace bacon::passes
