// Chooses a launch's schedule, and has the host cut the range by it.
#pragma once

#include "passes/reduce/passes.hh"
#include "passes/schedule/schedule.hh"

namespace bacon::passes {

/// Holds the heuristics about lanes, tiles, blocks, packing and staging.
[[nodiscard]] Schedule choose(const ir::Symbols& symbols, const Launch& launch,
                              const Reductions& reductions, Context& context);

/// Gives each loop its mode, which its copies then keep.
void mark_loops(Launch& launch, const Schedule& schedule);

/// How the host has cut one axis: `Bacon::detail::Grid` describes each.
struct Cut {
    ir::Value anchor, block, blocks, low, high;
};

/// An operand, with what the host has worked out and made for it.
struct SizedOperand : Operand {
    ir::Value start; ///< The host's `int` for `first`.
    ir::Value trips;
    ir::MemoryId panels; ///< If it is packed.
};

/// What the host decides at each call.
struct Grid {
    std::array<Cut, 3> cuts;
    std::vector<SizedOperand> operands;
    ir::Value joins_rows; ///< If the schedule allows that, whether this call does it.
    ir::Value shuffle; ///< A `long` that a block's number is multiplied by, if blocks are shuffled.
    ir::Value strides; ///< If there is a `@reduce`: as `Grid::strides` gives them.
    ir::Value is_packing; ///< An argument that picks the phase. No op defines it.
};

/// Says what each of the grid's values is, so that the runtime can run part of the range.
void add_roles(const Grid& grid, std::map<ir::Value, ir::Role>& roles);

/// Has the host cut the range into blocks, and make the scratch arrays that this needs.
[[nodiscard]] Grid cut_range(ir::Symbols& symbols, const Launch& launch, const Schedule& schedule,
                             Host& host);

} // namespace bacon::passes
