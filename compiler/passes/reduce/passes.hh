// The passes that give `@reduce` its meaning.
#pragma once

#include "analysis/dependence.hh"
#include "analysis/linear.hh"
#include "context.hh"
#include "passes/launch/alternatives.hh"
#include "passes/reduce/partial.hh"

namespace bacon::passes {

/// One target of `@reduce`. Each block of the range combines into a copy of it, which is an array
/// of partial results; the host combines the copies in order.
struct Reduction {
    Partial partial;    ///< As simt keeps it, and a list.
    Partial in_doubles; ///< As the other variants do.
    Partial plain;
    ir::MemoryId target;
    std::vector<int> offsets; ///< Of its scalars, from the start of a slot of the target.
    std::int64_t slot_bytes = 0;
    ir::Value slots;
    analysis::Axes owned = 0; ///< Blocks that differ only along these can share a copy.
    ir::MemoryId copies;
    /// With groups, partial results come back in a list instead, each after a word with its slot.
    ir::MemoryId list;
    Location where;
    /// If every instance combines into the same few slots: their numbers, in the general body.
    ir::Values totals;

    /// Of a record in `copies`, which suits either form.
    [[nodiscard]] int bytes() const { return std::max(partial.bytes(), in_doubles.bytes()); }
    /// Whether other blocks might round its result differently.
    [[nodiscard]] bool depends_on_order() const {
        return std::ranges::any_of(plain.types(), &ir::Type::is_float) &&
               plain.single_operator() != ir::Opcode::minimum &&
               plain.single_operator() != ir::Opcode::maximum;
    }
    /// One of those, as a work-item finds it from two `int`s.
    [[nodiscard]] ir::Address record(ir::Builder& builder, ir::Value copy, ir::Value slot) const {
        return {.memory = copies,
                .offset = builder.integer(0),
                .indices = {copy, slot},
                .extents = {builder.integer(0), builder.convert(slots, ir::Scalar::i32)},
                .element_bytes = bytes()};
    }
};
using Reductions = std::vector<Reduction>;

[[nodiscard]] inline const Reduction& reduction_of(const Reductions& all, const ir::Op& reduce) {
    return *std::ranges::find(all, reduce.memory, &Reduction::copies);
}

/// Whether neighbours along the axis combine into slots that are next to each other.
[[nodiscard]] inline bool has_a_slot_for_each(const analysis::Strides& strides,
                                              const ir::Op& reduce, int axis) {
    return strides.stride(address_of(reduce).indices.front(), axis) == 1;
}

/// Of floats. A longer one would not be as accurate as a `@reduce` is.
inline constexpr int longest_running_total = 4096;

[[nodiscard]] bool can_be_direct(const ir::Symbols& symbols, const ir::Op& reduce);

/// What a `reduce` does when nobody else can interfere.
void reduce_directly(ir::Builder& builder, const ir::Op& reduce);

/// Turns each `reduce` on a variable of BODY into plain code, whose sums and products have an
/// `Order`. Reports one that has no loop to itself. Requires: no loop has been simplified away.
void reduce_own_variables(ir::Symbols& symbols, ir::Function& host, Diagnostics& diagnostics);

/// Outside the loops that are spread, parts each multiply-add that has an `Order`.
void unfuse_totals(ir::Symbols& symbols, ir::Function& function);

/// Keeps in a `uint` each `long` that counts some of a loop's trips. Says whether there was any.
bool narrow_counts(ir::Symbols& symbols, ir::Function& function);

/// Turns into a `reduce` each atomic whose array the launch only combines into. Requires:
/// `outline`.
void combine_atomics(ir::Symbols& symbols, Launch& launch, Context& context);

/// Where data picks one of a few slots, has each instance combine into all of them. Requires: the
/// index is still checked before the `reduce`.
void total_each_slot(ir::Symbols& symbols, Launch& launch, Notes& notes);

/// For a range that only combines along one of its axes: a loop along that one, in each instance of
/// the others.
[[nodiscard]] std::optional<Alternative> with_sums_in_a_loop(ir::Symbols& symbols,
                                                             const Launch& launch, Notes& notes);

/// For when a target has far more elements than the launch updates.
[[nodiscard]] std::optional<Alternative>
with_updates_in_place(ir::Symbols& symbols, const Launch& launch, const ir::Function& host,
                      std::int64_t instance_cost, Notes& notes);

/// For when each row of the range is added to the target a little further on than the last.
[[nodiscard]] std::optional<Alternative>
with_overlaps_collected(ir::Symbols& symbols, const Launch& launch, Notes& notes);

/// Points each `reduce` at the copies of its target.
[[nodiscard]] Reductions lower_reductions(ir::Symbols& symbols, Launch& launch, Host& host,
                                          Context& context);

/// Combines a slot's whole result into the target.
void apply_to_target(ir::Builder& builder, const Reduction& reduction, const Partial& partial,
                     ir::Value slot, const ir::Values& state);

/// Adds the host code that makes each target's copies, and that combines them into it.
/// Requires: `cut_range`.
void combine_reductions(ir::Symbols& symbols, const Reductions& reductions, Host& host);

} // namespace bacon::passes
