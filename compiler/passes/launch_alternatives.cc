// Which alternatives a launch gets.
#include "passes/launch_alternatives.hh"

#include "passes/prove/passes.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool has_seam(const Symbols& symbols, const Launch& launch) {
    const Region& body = launch.fast_or_general().body;
    const analysis::Strides strides(symbols, body);
    return count_ops(body, [&](const Op& op) { return analysis::seam_of(strides, op) == 0; }) > 0;
}

/// The loop of a register tile that packs only batches whose rows already run along the lanes.
std::optional<Location> packs_plain_batches(const Symbols& symbols, const Launch& launch,
                                            const Schedule& schedule) {
    if (!schedule.row_axis) return std::nullopt;
    const analysis::Strides strides(symbols, launch.fast->body);
    std::optional<Location> place;
    for (const Operand& operand : schedule.operands) {
        if (!operand.is_packed) continue;
        const Op& load = *strides.definitions.of(operand.value);
        if (!operand.batch_axis || operand.packed != operand.value ||
            strides.stride(address_of(load), schedule.lane_axis) != load.number)
            return std::nullopt;
        walk(launch.fast->body, [&](const Op& op) {
            if (op.code == Opcode::loop && op.label == operand.loop) place = op.where;
        });
    }
    return place;
}

/// Each of these costs a compilation, and the first that suits makes the rest unlikely to run.
std::optional<Alternative> for_other_shapes(Symbols& symbols, const Launch& original,
                                            const Launch& made, const Schedule& schedule,
                                            Context& context) {
    std::optional<Alternative> other;
    if (context.allows(Optimisation::loop_sums))
        other = with_sums_in_a_loop(symbols, original, context.notes);
    if (!other && context.allows(Optimisation::shared_loops))
        other = for_shared_loops(symbols, original, context.notes);
    if (!other && context.allows(Optimisation::loop_axis))
        other = with_loop_as_axis(symbols, original, context.notes);
    if (!other && context.allows(Optimisation::vectorise) && context.allows(Optimisation::periods))
        other = for_short_periods(symbols, original, context.notes);
    if (!other && !made.has_edges && !has_seam(symbols, made) && context.allows(Optimisation::flat))
        other = for_long_periods(symbols, original, context.notes);
    if (!other && context.allows(Optimisation::short_loops))
        other = for_short_loops(symbols, original, schedule.better_if_long, context.notes);
    if (!other && schedule.better_if_few && context.allows(Optimisation::few_instances))
        other = for_few_instances(symbols, original, *schedule.better_if_few,
                                  schedule.doubtful_axes, context.notes);
    if (!other && schedule.suffers_from_idle_lanes && original.rank == 1 &&
        context.allows(Optimisation::spread) && context.allows(Optimisation::few_instances))
        other = for_a_handful(symbols, original, *schedule.suffers_from_idle_lanes, context.notes);
    if (!other && schedule.joins_rows) other = for_unjoined_channels(symbols, original, made);
    if (other || !schedule.suffers_from_short_rows) return other;
    if (context.allows(Optimisation::short_rows) && context.allows(Optimisation::join) &&
        context.allows(Optimisation::small) && could_join_by_dividing(symbols, made))
        return for_short_rows(symbols, original, context.notes);
    if (context.allows(Optimisation::few_columns))
        return for_few_columns(symbols, original, context.notes);
    return std::nullopt;
}

} // namespace

std::vector<Alternative> alternatives_to(Symbols& symbols, const Outlined& original,
                                         bool is_written, const Launch& made,
                                         const Schedule& schedule, Context& context) {
    const Launch& launch = original.launch;
    Notes& notes = context.notes;
    if (is_written && context.allows(Optimisation::loop_axis)) {
        if (auto joined = with_channels_as_axis(symbols, launch, notes))
            return {std::move(*joined)};
    }
    std::vector<Alternative> all;
    if (auto other = for_other_shapes(symbols, launch, made, schedule, context))
        all.push_back(std::move(*other));
    if (!is_written) return all;
    if (schedule.swept_loop && context.allows(Optimisation::narrow_tables)) {
        const Op& loop = *std::ranges::find(made.fast->body.ops, schedule.swept_loop, &Op::label);
        all.insert(all.begin(), for_narrow_tables(symbols, launch, schedule.lane_axis, loop.where));
    }
    if (const auto loop = packs_plain_batches(symbols, made, schedule))
        all.insert(all.begin(), for_small_batches(symbols, launch, schedule.lane_axis, *loop));
    if (made.has_edges && schedule.vectorises && context.allows(Optimisation::long_windows)) {
        if (auto other = for_long_windows(symbols, launch, notes))
            all.insert(all.begin(), std::move(*other));
    }
    if (context.allows(Optimisation::known_steps))
        std::ranges::move(for_known_steps(symbols, launch, notes), std::back_inserter(all));
    if (context.allows(Optimisation::periods))
        std::ranges::move(for_likely_periods(symbols, launch, original.host.function, notes),
                          std::back_inserter(all));
    if (context.allows(Optimisation::channels) && !schedule.joins_rows && !schedule.row_axis &&
        !made.has_guessed_axes)
        std::ranges::move(for_channels(symbols, launch, notes), std::back_inserter(all));
    if (context.allows(Optimisation::overlaps)) {
        if (auto other = with_overlaps_collected(symbols, launch, notes))
            all.push_back(std::move(*other));
    }
    if (context.allows(Optimisation::in_place)) {
        if (auto other = with_updates_in_place(symbols, launch, original.host.function,
                                               schedule.instance_cost, notes))
            all.push_back(std::move(*other));
    }
    return all;
}

} // namespace bacon::passes
