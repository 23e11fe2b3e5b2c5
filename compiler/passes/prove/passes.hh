// The passes that make the fast body.
#pragma once

#include "context.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Makes the fast body: the general one without its edge tests and clamps.
void find_interior(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Turns the fast body's pointers into arrays into indices, where it can, and gives the extent that
/// each such array then has.
[[nodiscard]] std::map<ir::MemoryId, ir::Value> index_pointers(ir::Symbols& symbols, Launch& launch,
                                                               Host& host);

/// Takes from the fast body each check that the host can make once for the whole launch.
/// Requires: there is a fast body.
void prove(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// In ops.
inline constexpr int largest_versioned_body = 400;

/// Leaves to another version the atomics by which a `@reduce` may reach a large target.
void set_atomics_aside(ir::Symbols& symbols, Launch& launch, Host& host);

/// Makes versions of the fast body for last extents that look short. Requires: `prove`.
void guess_short_axes(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Marks the conditional stores to elements that no other instance writes. Requires: `prove`.
void find_sole_writers(ir::Symbols& symbols, Launch& launch, Context& context);

/// Keeps an instance's own element in a register while a loop updates it. Requires: `prove`.
void accumulate(ir::Symbols& symbols, Launch& launch, Context& context);

/// Whether the fast body saves enough time for its size. Requires: there is one.
[[nodiscard]] bool is_worth_two_bodies(const ir::Symbols& symbols, const Launch& launch);

} // namespace bacon::passes
