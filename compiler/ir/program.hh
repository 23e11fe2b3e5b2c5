// A kernel as the passes leave it, and as `emit` prints it.
#pragma once

#include "ir/ir.hh"

#include <algorithm>
#include <set>

namespace bacon::ir {

/// The lanes of each variant, in the runtime's order. One lane is simt.
constexpr std::array<int, 4> variant_lanes{1, 4, 8, 16};
/// Places in that list.
constexpr int simt = 0, simd8 = 2;

/// How many instances, along each axis, one pass through a body computes.
using Tile = std::array<int, 3>;

/// What one work-item computes.
enum class Work : std::uint8_t {
    instance,
    instance_in_group,
    block,
    tile_in_group,
    whole_group,
    strided
};
template <>
inline constexpr std::array names<Work>{"instance",      "instance_in_group", "block",
                                        "tile_in_group", "whole_group",       "strided"};

/// What the runtime needs to cut a range for one variant: `Bacon::detail::Tiling`.
struct Tiling {
    Work work = Work::instance;
    Tile tile{};
    Tile group{};
    std::array<int, 3> dimensions{};
    Tile largest_block{};
    int inner_axis = 0;
    int least_block = 0;
    std::int64_t instance_cost = 1;
    bool shifts_last_tile = false;
    bool packs = false;
    bool needs_one_rank = false;
    bool cost_is_guess = false;
    bool masks_small_box = false;
    int lane_axis = 0;
    bool keeps_its_cut = false;
    unsigned totals = 0;
};

/// A launch's code for one kind of device.
struct Variant {
    Symbols symbols; ///< The host's values and memories, and then its own.
    Function work_item;
    int lanes = 1; ///< Of its vectors.
    Tiling tiling;
};

/// An array or a list that a launch takes.
struct Buffer {
    MemoryId memory;
    bool is_read = false;
    bool is_written = false;
    bool holds_panels = false; ///< If so, the packing phase writes it and the other reads it.
};

/// What an argument of a launch is, where the runtime changes it to run part of the range:
/// `Bacon::detail::Role`.
struct Role {
    enum class Kind : std::uint8_t {
        other,
        anchor,
        block,
        blocks,
        low,
        high,
        joins_rows,
        shuffle,
        pitch
    };
    Kind kind = Kind::other;
    int number = 0; ///< An axis, or for a pitch the dimension of `memory`.
    MemoryId memory;
};
template <>
inline constexpr std::array names<Role::Kind>{"other", "anchor",     "block",   "blocks", "low",
                                              "high",  "joins_rows", "shuffle", "pitch"};

struct CompiledLaunch {
    int rank = 0; ///< Of the range that the user wrote.
    /// In the order of `variant_lanes`. The last also serves those that are missing.
    std::vector<Variant> variants;
    /// By a processor's lanes, what its machine code is made from instead. Such a variant has
    /// longer vectors than OpenCL C.
    std::map<int, Variant> long_variants;
    Values specialised; ///< The host's values that the variants are built for.
    std::vector<Buffer> buffers;
    Values arguments;            ///< The host's other values that they take.
    Value is_packing;            ///< Tells the phases apart. No op defines it.
    std::map<Value, Role> roles; ///< Empty unless the launch tells its reach.
    bool has_groups = false;
    bool has_narrow_lanes = false; ///< Whether machine code does better with twice the lanes.
    bool is_step = false; ///< If so, a driver's variants do nothing after an earlier fault.
    /// If it has any `@reduce`: the one launch, only in simt, that merges the targets' copies.
    std::vector<CompiledLaunch> merge;

    [[nodiscard]] int lanes_on(int processor_lanes) const {
        return has_narrow_lanes ? std::min(2 * processor_lanes, variant_lanes.back())
                                : processor_lanes;
    }

    /// The variant that a device with these lanes runs.
    [[nodiscard]] const Variant& variant_for(int lanes) const {
        const std::size_t number = std::ranges::find(variant_lanes, lanes) - variant_lanes.begin();
        return variants[std::min(number, variants.size() - 1)];
    }
};

struct Program {
    /// Each `launch` of its host code has no region. Its operands are the host's own values for
    /// `specialised` and then `arguments`.
    Kernel kernel;
    std::set<MemoryId> read, written;     ///< By the host or by any instance.
    std::vector<CompiledLaunch> launches; ///< Each is followed by its alternatives.
    MemoryId deferred; ///< If set, what `deferred.take` copies to. No op declares it.
};

} // namespace bacon::ir
