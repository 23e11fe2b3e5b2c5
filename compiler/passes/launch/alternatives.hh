// Other ways to put a launch, each of which suits some shapes better. The host picks one at the
// call.
#pragma once

#include "analysis/dependence.hh"
#include "context.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

struct Alternative {
    Launch launch;              ///< As `outline` would leave it.
    std::vector<ir::Op> choice; ///< The host's code for `is_better`.
    ir::Value is_better;
    std::optional<Optimisation> without; ///< What it is to be compiled without.
};

/// The launch as it is, with a body of its own, and no `is_better` yet.
[[nodiscard]] Alternative copy_of(ir::Symbols& symbols, const Launch& launch);

/// Has the alternative run only where two of the host's values are equal.
void require_value(ir::Symbols& symbols, Alternative& other, ir::Value given, ir::Value wanted);

/// For when the loops at these places are too short to fill their lanes.
[[nodiscard]] std::optional<Alternative> for_short_loops(ir::Symbols& symbols, const Launch& launch,
                                                         const std::vector<Location>& loops,
                                                         Notes& notes);

/// For when the range has a few channels, and some array has more, so that rows cannot be joined.
[[nodiscard]] std::optional<Alternative>
for_unjoined_channels(ir::Symbols& symbols, const Launch& launch, const Launch& joined);

/// For when there are too few instances to fill tiles, and `loop` can be spread instead.
/// `tiled` has the axes of a register tile that needs many instances along both.
[[nodiscard]] std::optional<Alternative> for_few_instances(ir::Symbols& symbols,
                                                           const Launch& launch, Location loop,
                                                           analysis::Axes tiled, Notes& notes);

/// For when a window is so long that much of the range would be border.
[[nodiscard]] std::optional<Alternative> for_long_windows(ir::Symbols& symbols,
                                                          const Launch& launch, Notes& notes);

/// For when rows are too short and too few for tiles to gain by taking turns at `loop`.
[[nodiscard]] Alternative for_narrow_tables(ir::Symbols& symbols, const Launch& launch, int axis,
                                            Location loop);

/// For when each batch's operand of `loop` is so small that it is best read where it lies.
[[nodiscard]] Alternative for_small_batches(ir::Symbols& symbols, const Launch& launch, int axis,
                                            Location loop);

/// For when the instances would not fill one vector, and each runs `loop` along its own row.
[[nodiscard]] Alternative for_a_handful(ir::Symbols& symbols, const Launch& launch, Location loop,
                                        Notes& notes);
/// For when rows are so short that joining them is worth a division for each instance.
[[nodiscard]] Alternative for_short_rows(ir::Symbols& symbols, const Launch& launch, Notes& notes);

/// For when rows cannot be joined, and are too short for lanes to run along them.
[[nodiscard]] Alternative for_few_columns(ir::Symbols& symbols, const Launch& launch, Notes& notes);

/// For when `$col % period` has a long period, which can then be an axis. It is in unflatten.cc.
[[nodiscard]] std::optional<Alternative> for_long_periods(ir::Symbols& symbols,
                                                          const Launch& launch, Notes& notes);

/// For when $col is divided by a small constant, and the range is long. It is in short_periods.cc.
[[nodiscard]] std::optional<Alternative> for_short_periods(ir::Symbols& symbols,
                                                           const Launch& launch, Notes& notes);

/// The same, for each small value of a parameter that $col is divided by.
[[nodiscard]] std::vector<Alternative> for_likely_periods(ir::Symbols& symbols,
                                                          const Launch& launch,
                                                          const ir::Function& host, Notes& notes);

/// For when a last extent is 3 or 4, and an axis or a loop runs along it. It is in channels.cc.
[[nodiscard]] std::vector<Alternative> for_channels(ir::Symbols& symbols, const Launch& launch,
                                                    Notes& notes);
/// For when a parameter that multiplies $col in an index is small. It is in known_steps.cc.
[[nodiscard]] std::vector<Alternative> for_known_steps(ir::Symbols& symbols, const Launch& launch,
                                                       Notes& notes);
/// Has the launch take for granted that its small tables have an entry for each index, and gives
/// the alternative for when they have not. It is in whole_tables.cc.
[[nodiscard]] std::optional<Alternative> assume_whole_tables(ir::Symbols& symbols, Launch& launch,
                                                             Notes& notes);

/// For when many instances run one loop to the same result. It is in shared_loops.cc.
[[nodiscard]] std::optional<Alternative> for_shared_loops(ir::Symbols& symbols,
                                                          const Launch& launch, Notes& notes);
/// For a body that is one loop over an outer axis of its result. It is in loop_axis.cc.
[[nodiscard]] std::optional<Alternative> with_loop_as_axis(ir::Symbols& symbols,
                                                           const Launch& launch, Notes& notes);
/// The same for a loop over channels, where all pictures have just so many.
[[nodiscard]] std::optional<Alternative> with_channels_as_axis(ir::Symbols& symbols,
                                                               const Launch& launch, Notes& notes);

/// Numbers the launch, and puts its op in a block of its own, which will also hold the host's code
/// for it.
[[nodiscard]] ir::Label enclose(ir::Symbols& symbols, Launch& launch, int number,
                                ir::Function& host);

/// Has the host run the alternative in place of that block, where it is better. `original` is the
/// host's side of the launch that it was made from, before that was compiled.
[[nodiscard]] Host offer(ir::Symbols& symbols, const Alternative& alternative, const Host& original,
                         ir::Label block);

} // namespace bacon::passes
