#include "analysis/cost.hh"
#include "analysis/tables.hh"
#include "passes/schedule/chooser.hh"
#include "passes/schedule/explain.hh"
#include "passes/schedule/operands.hh"

#include <climits>
#include <cmath>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

Schedule Chooser::run() && {
    choose_axes();
    choose_lane_count();
    schedule.totals_found_slots = context.allows(Optimisation::accumulate);
    schedule.has_maths_in_lanes =
        launch.is_one_of_many && count_ops(launch.general.body, [&](const Op& op) {
                                     return analysis::rounds_its_own_way(symbols, op);
                                 }) > 0;
    if (schedule.vectorises) {
        choose_tiles();
    } else {
        limit_blocks();
        choose_abreast();
    }
    // A loop that is spread needs scalars to start from.
    schedule.joins_updates =
        context.allows(Optimisation::neighbours) && (schedule.vectorises || schedule.loops.empty());
    schedule.shuffles_blocks = !schedule.row_axis && contains(body, Opcode::loop);
    if (context.is_explained)
        explain_costs(symbols, launch, schedule, estimate(), ordered_sums, context.notes);
    return schedule;
}

Estimate Chooser::estimate(int lane_axis, int inner_axis) const {
    Estimate model(symbols, launch, reductions, strides_in_step, lane_axis, inner_axis);
    model.can_turn = can_turn;
    return model;
}

bool Chooser::is_narrow(int axis) const {
    if (axis == 0 && launch.shape == Launch::Shape::few_columns) return true;
    if (axis == 0 && !launch.row_extents.empty()) return false;
    return symbols.integer((launch.group.empty() ? launch.sizes : launch.group)[axis])
               .value_or(8) <= (launch.group.empty() ? analysis::longest_short_axis : 3);
}

/// Without lanes of instances, this is the inner one.
int Chooser::first_long_axis() const {
    int axis = 0;
    while (axis + 1 < launch.rank && is_narrow(axis)) ++axis;
    return axis;
}

void Chooser::choose_axes() {
    const Estimate::Cost plain = estimate().of(body);
    schedule.instance_cost = static_cast<std::int64_t>(std::clamp(plain.scalar / 8, 1.0, 1e6));
    if (!context.allows(Optimisation::vectorise))
        return context.notes.add(launch.where, Note::lanes_switched_off);
    const double in_lanes = choose_lane_axis();
    const Spreading spreading = find_spreading(symbols, launch, body, reductions, context, false);
    const double without = cost_with(spreading);
    const bool has_rival = !spreading.loops.empty() || context.allows(Optimisation::scalar);
    suggest_any_order(std::min(in_lanes, without));
    const bool must_spread =
        launch.shape == Launch::Shape::few_instances && !spreading.loops.empty();
    // A register tile's rows share each load, and the loop's own work.
    const auto row_axis = schedule.vectorises ? axis_of_register_tile() : std::nullopt;
    const double in_tiles = row_axis ? in_lanes / 2 : in_lanes;
    if (row_axis && without <= in_lanes)
        schedule.doubtful_axes = only(*row_axis) | only(schedule.lane_axis);
    if (!schedule.vectorises || must_spread || (has_rival && without <= in_tiles)) {
        schedule = {.instance_cost = schedule.instance_cost};
        return choose_spread_loops(spreading, in_lanes < plain.scalar);
    }
    const bool has_gathers = std::ranges::any_of(spreading.loops, &Spreading::Loop::gathers);
    for (const Spreading::Loop& loop : spreading.loops) {
        if (loop.is_long && 2 * without < plain.scalar && !has_gathers)
            schedule.better_if_few = loop.op->where;
    }
    if (schedule.lane_axis == 0) return context.notes.add(launch.where, Note::lanes_along_columns);
    context.notes.add(launch.where, Note::lanes_along_other_axis, axis_names[schedule.lane_axis]);
}

/// Gives its cost, which is infinite if every axis is too short.
double Chooser::choose_lane_axis() {
    double best = HUGE_VAL;
    const int axes = context.allows(Optimisation::axis) && launch.shape != Launch::Shape::short_rows
                         ? launch.rank
                         : 1;
    for (int lane_axis = 0; lane_axis < axes; ++lane_axis) {
        for (int inner_axis = 0; inner_axis < axes; ++inner_axis) {
            if (is_narrow(lane_axis) || is_narrow(inner_axis)) continue;
            if (!launch.group.empty() && inner_axis != lane_axis) continue;
            // Ranges are usually laid out like their arrays, so the last axis wins a near tie.
            // Without a loop, the first of three is often only a few planes.
            const double bias =
                (lane_axis == 0                                                   ? 1
                 : lane_axis == 1 || is_narrow(0) || contains(body, Opcode::loop) ? 1.1
                                                                                  : 1.6) *
                (inner_axis == lane_axis ? 1 : 1.15);
            const double cost = bias * estimate(lane_axis, inner_axis).of(body).vector();
            if (cost >= best) continue;
            best = cost;
            schedule.vectorises = true;
            schedule.lane_axis = lane_axis;
            schedule.inner_axis = inner_axis;
        }
    }
    return best;
}

void Chooser::choose_spread_loops(const Spreading& spreading, bool beats_scalars) {
    schedule.inner_axis = first_long_axis();
    if (spreading.loops.empty()) return context.notes.add(launch.where, Note::lanes_would_lose);
    for (const Spreading::Loop& loop : spreading.loops) {
        schedule.loops[loop.op->label] = loop.mode;
        if (beats_scalars) schedule.better_if_long.push_back(loop.op->where);
        context.notes.add(loop.op->where, Note::lanes_along_loop);
    }
    // A border may hold much of the work, as when each instance searches a wide window.
    if (!launch.fast || !launch.has_edges) return;
    for (const Spreading::Loop& loop :
         find_spreading(symbols, launch, launch.general.body, reductions, context, false).loops)
        schedule.loops[loop.op->label] = LoopMode::spread;
}

double Chooser::cost_with(const Spreading& spreading) const {
    double cost =
        Estimate(symbols, launch, reductions, strides, schedule.lane_axis, first_long_axis())
            .of(body)
            .scalar -
        spreading.saving;
    const auto is_gathered = [&](const Op& op) {
        return is_access(op) && !estimate().is_dense(op);
    };
    const auto gathers = [&](const Spreading::Loop& loop) {
        return count_ops(*loop.op, is_gathered) > 0;
    };
    if (std::ranges::none_of(spreading.loops, gathers) ||
        !std::ranges::all_of(spreading.loops, &Spreading::Loop::is_row))
        return cost;
    // Short rows have a version of their own. Beside long ones, the rest weighs little.
    for (const Op& op : body.ops) {
        if (contains(op, Opcode::loop)) continue;
        const Estimate::Cost once = estimate().of_op(op, false);
        cost -= 0.9 * std::max(once.scalar - once.vector(), 0.0);
    }
    return cost;
}

void Chooser::suggest_any_order(double best_cost) {
    const Spreading reordered = find_spreading(symbols, launch, body, reductions, context, true);
    if (cost_with(reordered) >= best_cost) return;
    for (const Spreading::Loop& loop : reordered.loops) {
        if (loop.ordered_step == nullptr) continue;
        context.notes.add(loop.ordered_step->where, Note::sum_keeps_order);
        ordered_sums.push_back(loop.ordered_step->where);
    }
}

void Chooser::choose_lane_count() {
    if (!schedule.has_vectors() || !context.allows(Optimisation::narrow) || !launch.group.empty())
        return;
    const Estimate model = estimate();
    int narrow_less_wide = 0;
    bool is_plain = true;
    walk(body, [&](const Op& op) {
        if (is_construct(op) && op.code == Opcode::loop && schedule.vectorises)
            is_plain &= !model.diverges(op);
        if (is_pure(op)) is_plain &= analysis::cost_of(symbols, op) <= analysis::cost_of_a_division;
        is_plain &= op.code != Opcode::from_half; // Halves take the room of floats once read.
        if (!is_access(op) || strides.dependence.of(op) == 0) return;
        const bool moves_data = op.code == Opcode::load || op.code == Opcode::store;
        is_plain &=
            moves_data && (!schedule.vectorises || model.is_dense(op) ||
                           (model.table_bytes(op) > 0 && analysis::picks_bytes(symbols, op)));
        narrow_less_wide += analysis::moves_narrow_lanes(symbols, op) ? 1 : -1;
    });
    schedule.has_narrow_lanes =
        is_plain && narrow_less_wide >= 0 && count_ops(body, [&](const Op& op) {
                                                 return op.code == Opcode::load &&
                                                        analysis::moves_narrow_lanes(symbols, op);
                                             }) > 0;
    if (schedule.has_narrow_lanes) context.notes.add(launch.where, Note::more_lanes);
}

void Chooser::choose_long_vectors() {
    const auto takes_single_lanes = [&](const Op& op) {
        return op.code == Opcode::fault || kind_of(op.code) == OpKind::effect ||
               (op.code == Opcode::loop && schedule.loops.contains(op.label));
    };
    schedule.has_long_vectors =
        schedule.has_narrow_lanes && context.allows(Optimisation::lengthen) && can_jam() &&
        !schedule.row_axis && !schedule.swept_loop && schedule.operands.empty() &&
        count_ops(body, takes_single_lanes) == 0;
    if (schedule.has_long_vectors) context.notes.add(launch.where, Note::long_vectors);
}

/// Whether a block that has run in part comes to the same fault again, and shows no more for it.
bool Chooser::can_fault_twice() const {
    const std::set<MemoryId> written = written_memories(symbols, body);
    const auto remembers = [&](const Op& op) {
        return op.code == Opcode::print || op.code == Opcode::atomic ||
               (op.code == Opcode::load && symbols.memory(op.memory).space != Space::variable &&
                std::ranges::any_of(memories_behind(symbols, op.memory),
                                    [&](MemoryId id) { return written.contains(id); }));
    };
    return launch.is_lost_in_a_fault && launch.group.empty() && count_ops(body, remembers) == 0;
}

/// A tile that overlaps another block's must not leave its stores half done.
bool Chooser::faults_before_storing() const {
    const auto stores = [&](const Op& op) {
        return is_write(op) && symbols.memory(op.memory).space != Space::variable;
    };
    bool has_stored = false;
    bool holds = true;
    walk(body, [&](const Op& op) {
        has_stored |= op.code == Opcode::loop ? count_ops(op, stores) > 0 : stores(op);
        holds &= !(op.code == Opcode::fault && has_stored);
    });
    return holds;
}

/// No lane then drops out, so what follows a check needs no mask.
void Chooser::choose_abandoning() {
    const auto faults_alone = [&](const Op& op) {
        const auto mode = schedule.loops.find(op.label);
        const bool parts_lanes = op.code == Opcode::loop && mode != schedule.loops.end() &&
                                 mode->second != LoopMode::transposed &&
                                 mode->second != LoopMode::staggered;
        return (parts_lanes || op.code == Opcode::reduce) && contains(op, Opcode::fault);
    };
    schedule.abandons_on_fault =
        launch.fast && context.allows(Optimisation::abandon) && contains(body, Opcode::fault) &&
        count_ops(body, faults_alone) == 0 &&
        (can_fault_twice() || (schedule.edge == Schedule::Edge::shift && faults_before_storing()));
}

void Chooser::choose_joining() {
    const bool has_channels =
        symbols.integer(launch.sizes[0]).value_or(INT_MAX) <= analysis::longest_short_axis;
    const bool is_worth_it = has_channels || launch.shape == Launch::Shape::short_rows ||
                             (can_jam() && (launch.rank == 3 || rows_that_share_loads() == 1));
    schedule.joins_rows = !launch.row_extents.empty() && schedule.lane_axis == 0 &&
                          schedule.inner_axis == 0 && !schedule.row_axis && is_worth_it;
    if (schedule.joins_rows) context.notes.add(launch.where, Note::rows_joined);
}

/// A stencil's rows are long, and a picture's, unless the last axis is its channels.
bool Chooser::may_have_short_rows() const {
    constexpr int largest_body = 150;
    return launch.rank > 1 && launch.fast && !launch.row_length &&
           !symbols.constant(launch.sizes[0]) && schedule.lane_axis == 0 && !schedule.row_axis &&
           !schedule.joins_rows && launch.versions.empty() &&
           (launch.rank == 3 || (!launch.has_edges && rows_that_share_loads() == 1)) &&
           size_of(body) <= largest_body && contains(body, Opcode::load);
}

bool Chooser::walks_across_rows() const {
    const Axes both = only(schedule.lane_axis) | only(schedule.inner_axis);
    return count_ops(body, [&](const Op& op) {
               return op.code == Opcode::load && (strides.dependence.of(op) & both) == both;
           }) > 0;
}

void Chooser::limit_blocks() {
    if (!context.allows(Optimisation::block) || !launch.group.empty()) return;
    if (schedule.row_axis) {
        schedule.largest_block[*schedule.row_axis] = 48;
        schedule.largest_block[schedule.lane_axis] = 512;
        return context.notes.add(launch.where, Note::blocks_of_tiles);
    }
    if (schedule.vectorises && schedule.inner_axis != schedule.lane_axis && !reductions.empty() &&
        walks_across_rows()) {
        // Few enough rows for the processor to fetch ahead in each.
        schedule.strip = axis_that_shares_operands() ? 256 : 16;
        return context.notes.add(launch.where, Note::strips);
    }
    // Where the inner loop runs across an array's rows, their cache lines must last until
    // reused.
    const int inner = schedule.inner_axis;
    walk(body, [&](const Op& op) {
        if ((op.code != Opcode::load && op.code != Opcode::store) || op.rank < 2 ||
            (schedule.vectorises && inner == schedule.lane_axis && estimate().is_dense(op)))
            return;
        const Address address = address_of(op);
        const Axes along_row = strides.dependence.of(address.indices.back());
        const Axes across =
            strides.dependence.of(Values(address.indices.begin(), address.indices.end() - 1));
        if ((across & only(inner)) == 0 || along_row == 0 || (along_row & only(inner)) != 0) return;
        for (int axis = 0; axis < launch.rank; ++axis) {
            if (axis == inner || (along_row & only(axis)) != 0) schedule.largest_block[axis] = 64;
        }
        context.notes.add(op.where, Note::square_blocks);
    });
}

/// Whether an instance may run twice.
bool Chooser::can_be_repeated() const {
    const std::set<MemoryId> written = written_memories(symbols, body);
    const auto shows_repeats = [&](const Op& op) {
        if (op.code == Opcode::load) {
            return symbols.memory(op.memory).space == Space::global && written.contains(op.memory);
        }
        return op.code == Opcode::print || op.is_sole_writer ||
               (is_write(op) && op.code != Opcode::store);
    };
    return count_ops(body, shows_repeats) == 0;
}

void Chooser::choose_edge() {
    if (!context.allows(Optimisation::shift) || !launch.group.empty()) return;
    if (can_be_repeated()) {
        schedule.edge = Schedule::Edge::shift;
    } else if (schedule.row_axis) {
        schedule.edge = Schedule::Edge::shift_masked;
    } else {
        return;
    }
    context.notes.add(launch.where, Note::last_tile_shifted);
}

/// They take one more copy of the body, so it must be a small and plain one.
void Chooser::choose_slivers() {
    constexpr int largest_body = 400;
    const Region& general = launch.general.body;
    const auto is_costly = [&](const Op& op) {
        return op.code == Opcode::declare || op.code == Opcode::print ||
               (is_write(op) && op.code != Opcode::store) ||
               (op.code == Opcode::builtin && !op.has(Builtin::sqrt) &&
                analysis::cost_of(symbols, op) > 1);
    };
    schedule.has_scalar_slivers =
        context.allows(Optimisation::slivers) && launch.fast && launch.has_edges &&
        launch.rank > 1 && size_of(general) <= largest_body && count_ops(general, is_costly) == 0;
    if (schedule.has_scalar_slivers) context.notes.add(launch.where, Note::scalar_slivers);
}

void Chooser::choose_copies() {
    if (launch.versions.empty() && !schedule.swept_loop)
        schedule.operands = find_operands(symbols, launch, schedule, context);
    if (!schedule.row_axis || !reductions.empty() || !launch.versions.empty() ||
        !context.allows(Optimisation::stage))
        return;
    const auto staging = find_staging(symbols, launch, schedule);
    if (!staging) return;
    schedule.tiles[simt] = staging->tile;
    schedule.group = staging->group;
    context.notes.add(launch.where, Note::staged);
}

Schedule choose(const Symbols& symbols, const Launch& launch, const Reductions& reductions,
                Context& context) {
    return Chooser(symbols, launch, reductions, context).run();
}

void mark_loops(Launch& launch, const Schedule& schedule) {
    const auto mark = [&](Op& op) {
        if (op.code == Opcode::loop && schedule.loops.contains(op.label))
            op.attribute = schedule.loops.at(op.label);
    };
    walk(launch.general.body, mark);
    if (launch.fast) walk(launch.fast->body, mark);
    // A tile that has moved inward shares instances with another, perhaps on another core.
    if (launch.fast && schedule.edge == Schedule::Edge::shift_masked)
        walk(launch.fast->body, [](Op& op) { op.is_sole_writer = false; });
    for (Launch::Version& version : launch.versions) walk(version.body.body, mark);
}

} // namespace bacon::passes
