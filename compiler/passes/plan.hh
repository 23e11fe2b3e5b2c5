// A kernel's launch, taken out of its host code while passes decide how it is to run.
#pragma once

#include "analysis/dependence.hh"
#include "passes/context.hh"
#include "passes/partial.hh"

#include <array>

namespace bacon::passes {

/// The lanes of each variant, in the runtime's order. One lane is simt.
constexpr std::array<int, 4> variant_lanes{1, 4, 8, 16};

/// An entry of a list is made of these.
constexpr int word_bytes = 8;

/// The size of a word followed by `bytes`.
[[nodiscard]] constexpr int tagged_bytes(int bytes) {
    return word_bytes + (bytes + word_bytes - 1) / word_bytes * word_bytes;
}

/// How many instances, along each axis, one pass through a body computes.
using Tile = std::array<int, 3>;

/// The record of `choose`, which later passes obey.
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
    std::array<Tile, 4> tiles{{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}}}; ///< By variant.
    Tile group{1, 1, 1};         ///< The simt work-items that stage operands together.
    Tile largest_block{0, 0, 0}; ///< Of a work-item, where the cache sets a limit.
    Edge edge = Edge::general;
    std::int64_t instance_cost = 1;

    /// Which of a launch's dimensions counts the blocks along an axis. On a CPU, blocks that share
    /// panels run one after another.
    [[nodiscard]] int dimension_of(int axis, int variant) const {
        if (variant == 0 && group[lane_axis] > 1)
            return axis == lane_axis ? 0 : axis == row_axis ? 1 : 2;
        if (!row_axis || axis > *row_axis) return axis;
        return axis == *row_axis ? 0 : axis + 1;
    }
};

/// What `choose` leaves in a loop's `text`: that it runs lane by lane, that it refills the lanes of
/// a loop inside it, or that it is that inner loop.
constexpr std::string_view per_lane_mark = "per lane";
constexpr std::string_view refill_mark = "refill";
constexpr std::string_view refilled_mark = "refilled";

/// One target of `@reduce`. Each block of the range combines into a copy of it, which is an array
/// of partial results; the host combines the copies in order.
struct Reduction {
    Partial partial;
    ir::MemoryId target;
    std::vector<int> offsets; ///< Of its scalars, from the start of a slot of the target.
    std::int64_t slot_bytes = 0;
    ir::Value slots;
    analysis::Axes owned = 0; ///< Blocks that differ only along these can share a copy.
    ir::MemoryId copies;
    /// With groups, partial results come back in a list instead, each after a word with its slot.
    ir::MemoryId list;
    Location where;
};

/// A load in a register tile's loop that is the same along the tile's other axis.
struct Operand {
    ir::Value value;
    ir::Label loop;
    int axis = 0;
    std::optional<int> batch_axis;
    bool runs_along_loop = false; ///< Whether one trip's element lies next to the last's.
    bool is_packed = false;
    ir::Value counter;
    ir::Value first; ///< On the host, like `trips`.
    ir::Value trips;
    ir::MemoryId panels;
};

/// How the host has cut one axis: `Bacon::detail::Cut`.
struct Cut {
    ir::Value anchor, block, blocks, low, high;
};

/// What one work-item computes: `Bacon::detail::Tiling::Work`.
enum class Work { instance, instance_in_group, block, tile_in_group, whole_group };

[[nodiscard]] inline const char* name_of(Work work) {
    return std::array{"instance", "instance_in_group", "block", "tile_in_group",
                      "whole_group"}[static_cast<int>(work)];
}

struct Plan {
    ir::Label label;
    Location where;
    int rank = 0;
    ir::Values sizes;
    ir::Values group;  ///< Empty unless instances share local memory or barriers.
    ir::Value members; ///< Of a group.

    ir::Region general;             ///< Right for every instance.
    std::optional<ir::Region> fast; ///< Right inside the box that the host's facts leave.
    std::vector<ir::Op> before;     ///< Host code.
    std::vector<ir::Op> after;

    Schedule schedule;
    std::vector<Reduction> reductions;
    std::vector<Operand> operands;
    std::array<Cut, 3> cuts;
    ir::Value is_packing;        ///< A kernel argument that picks the phase. No op defines it.
    bool needs_one_rank = false; ///< On a cluster: its instances talk to each other.

    [[nodiscard]] Work work_of(int variant) const {
        if (!group.empty()) return variant == 0 ? Work::instance_in_group : Work::whole_group;
        if (variant == 0 && schedule.group != Tile{1, 1, 1}) return Work::tile_in_group;
        return variant == 0 && reductions.empty() ? Work::instance : Work::block;
    }
    [[nodiscard]] bool packs(int variant) const {
        return variant != 0 && std::ranges::any_of(operands, &Operand::is_packed);
    }
    [[nodiscard]] const ir::Region& usual_body() const { return fast ? *fast : general; }
    [[nodiscard]] const Reduction& reduction_into(ir::MemoryId copies) const {
        return *std::ranges::find(reductions, copies, &Reduction::copies);
    }
};

/// Whether the instances of a body share local memory or barriers.
[[nodiscard]] bool uses_groups(const ir::Kernel& kernel, const ir::Region& body);

/// Appends what `fill` builds to host code.
inline void extend(ir::Builder& builder, std::vector<ir::Op>& ops,
                   const std::function<void()>& fill) {
    std::ranges::move(builder.region(fill).ops, std::back_inserter(ops));
}

/// Calls a method of the runtime's `Grid`, or a function of the device's prelude.
inline ir::Value call(ir::Builder& builder, std::string function, ir::Values arguments,
                      std::optional<ir::Type> result = {}) {
    ir::Op op{
        .code = ir::Opcode::runtime, .operands = std::move(arguments), .text = std::move(function)};
    if (result) op.results = {builder.kernel.new_value(*result)};
    const ir::Value value = result ? op.result() : ir::Value{};
    builder.append(std::move(op));
    return value;
}

/// Runs passes on a region as though it were the whole kernel.
inline void as_kernel(ir::Kernel& kernel, ir::Region& region, ir::Label label,
                      const std::function<void()>& passes) {
    std::swap(kernel.body, region);
    std::swap(kernel.label, label);
    passes();
    std::swap(kernel.body, region);
    std::swap(kernel.label, label);
}

} // namespace bacon::passes
