// How a launch is to run. It is chosen once, and later passes only obey it.
#pragma once

#include "ir/program.hh"

#include <algorithm>

namespace bacon::passes {

/// A load in a register tile's loop that is the same along the tile's other axis.
struct Operand {
    ir::Value value;
    ir::Value packed; ///< What panels would hold: that, or all that the loop makes of it alone.
    ir::Label loop;
    int axis = 0;
    std::optional<int> batch_axis;
    bool runs_along_loop = false; ///< Whether one trip's element lies next to the last's.
    bool is_packed = false;
    ir::Value counter;
    ir::Value first; ///< Like `limit`, the same for every instance.
    ir::Value limit;
    bool includes_limit = false;
};

/// How many trips of the operands' loop a group stages in local memory at once.
constexpr int staged_trips = 16;
/// Keeps work-items that write down a column of the stage out of each other's banks.
constexpr int stage_padding = 4;

/// How tiles take turns at a `swept_loop`.
constexpr int trips_in_a_turn = 8;
constexpr int tiles_in_a_run = 32;

/// In trips. The processor overlaps a shorter loop with those of the next instances, so that one
/// vector at a time is enough. Longer ones, run abreast, would hinder its fetching ahead.
constexpr int shortest_wide_loop = 192;

struct Schedule {
    /// What becomes of the instances that whole tiles leave over.
    enum class Edge {
        general,     ///< The general body runs them.
        shift,       ///< The last tile moves inward, and computes some instances twice.
        shift_masked ///< The same, with the repeated instances masked off.
    };

    bool vectorises = false;
    int lane_axis = 0;
    int inner_axis = 0;          ///< Of the innermost loop over tiles.
    std::optional<int> row_axis; ///< The second axis of a register tile.
    std::array<ir::Tile, 4> tiles{{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}}}; ///< By variant.
    /// By variant, for a fast box that is too small for `tiles`. Without one, such a box is
    /// dropped.
    std::array<std::optional<ir::Tile>, 4> masked_tiles;
    /// By variant, for a box that is as wide as a register tile, and has fewer rows.
    std::array<std::optional<ir::Tile>, 4> flat_tiles;
    /// By variant, one vector of `tiles`, for what is too narrow for more.
    std::array<std::optional<ir::Tile>, 4> thin_tiles;
    /// Whether `tiles` are a few instances without lanes. The grid then knows nothing of them.
    bool runs_abreast = false;
    std::vector<std::pair<ir::Value, ir::Value>>
        ends_abreast;                ///< Of loops that must be short for that.
    bool has_maths_in_lanes = false; ///< Even if nothing else is, so that fusion changes no bit.
    bool has_narrow_lanes = false;   ///< Whether a register holds twice as many of most values.
    /// Whether a fault in the fast body has the general one run the whole block again.
    bool abandons_on_fault = false;
    bool has_long_vectors = false;   ///< Whether machine code fills its registers with bytes.
    bool tallies_every_lane = false; ///< Whether lanes that skip a scattered sum add zero instead.
    /// Whether a loop keeps in a register what it combines into a slot that data has picked.
    bool totals_found_slots = false;
    bool joins_updates = false; ///< Whether scattered sums that lie side by side are one vector.
    bool turns = false;         ///< Whether a tile transposes an operand.
    bool joins_rows = false;    ///< Whether lanes may run on from one row into the next.
    /// Whether the range is likely to have only a few columns, which would leave most lanes idle.
    bool suffers_from_short_rows = false;
    /// If short loops would be better off with lanes of instances, the ones that are spread.
    std::vector<Location> better_if_long;
    /// With lanes of instances, a long loop that could be spread where those are few.
    std::optional<Location> better_if_few;
    /// With lanes of instances, a loop in which each lane has a row of its own.
    std::optional<Location> suffers_from_idle_lanes;
    /// Those of a register tile, if spreading would be better without it.
    unsigned doubtful_axes = 0;
    ir::Tile group{1, 1, 1};         ///< The simt work-items that stage operands together.
    ir::Tile largest_block{0, 0, 0}; ///< Of a work-item, where the cache sets a limit.
    int strip = 0; ///< If set, the inner axis is swept this many instances at a time.
    bool shuffles_blocks = false; ///< On a CPU, since some may take longer than others.
    ir::Label swept_loop;         ///< Of the fast body, if tiles take turns at one.
    Edge edge = Edge::general;
    bool has_scalar_slivers = false; ///< Whether a border that would fill few lanes uses none.
    bool has_squares = false; ///< Whether a vector covers several rows. There is then no fast body.
    std::int64_t instance_cost = 1;
    std::map<ir::Label, ir::LoopMode> loops; ///< Of either body.
    std::vector<Operand> operands;

    /// Without lanes of instances, the only loops with a mode are those spread over lanes.
    [[nodiscard]] bool has_vectors() const {
        return vectorises || !loops.empty() || has_maths_in_lanes;
    }

    [[nodiscard]] int lanes_of(int variant) const {
        return vectorises ? ir::variant_lanes[variant] : 1;
    }

    [[nodiscard]] int rows_in_a_vector(int lanes) const {
        return has_squares ? std::max(lanes / 4, 1) : 1;
    }

    [[nodiscard]] int vectors_in_largest_tile() const {
        int most = 1;
        for (int variant = 1; variant < std::ssize(tiles); ++variant)
            most = std::max(most, tiles[variant][0] * tiles[variant][1] * tiles[variant][2] /
                                      lanes_of(variant));
        return most;
    }

    [[nodiscard]] bool packs(int variant) const {
        return variant != ir::simt && std::ranges::any_of(operands, &Operand::is_packed);
    }

    /// Which of a launch's dimensions counts the blocks along an axis. On a CPU, blocks that share
    /// panels run one after another, and so do those that write one row.
    [[nodiscard]] int dimension_of(int axis, int variant) const {
        if (variant == ir::simt && group[lane_axis] > 1)
            return axis == lane_axis ? 0 : axis == row_axis ? 1 : 2;
        const int first = row_axis.value_or(turns ? lane_axis : 0);
        return axis > first ? axis : axis == first ? 0 : axis + 1;
    }
};

} // namespace bacon::passes
