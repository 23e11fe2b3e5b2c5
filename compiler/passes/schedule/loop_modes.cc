// Chooses how each loop runs, where there are lanes of instances.
#include "analysis/packets.hh"
#include "analysis/slice.hh"
#include "passes/schedule/chooser.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

constexpr int largest_split_loop = 120;

} // namespace

/// Whether instances that run the loop together part only because its ends move with an axis.
bool Chooser::is_staggered(const Op& loop) const {
    const auto counting = analysis::counted(symbols, loop);
    if (!counting || !context.allows(Optimisation::stagger) ||
        !analysis::counts_up_plainly(symbols, loop, *counting))
        return false;
    const Values ends{counting->first, counting->limit};
    const Label guard = loop.regions.front().ops[counting->guard].label;
    const auto parts_them = [&](const Op& op) {
        return is_construct(op) && op.label != guard && op.label != loop.label;
    };
    // In a triangle, lanes keep one counter through whatever branches a trip has.
    const bool is_plain =
        analysis::is_triangular(strides, *counting, 0) || count_ops(loop, parts_them) == 0;
    return strides.dependence.of(ends) != 0 && is_plain &&
           analysis::sources_of(symbols, strides.definitions, ends).opaque.empty();
}

/// Lanes make nearly all trips of a triangular loop together, as though its ends were fixed.
Region Chooser::with_triangles_in_step() const {
    Region copy = body;
    walk(copy, [&](Op& op) {
        if (!launch.fast || !is_staggered(op) || size_of(op) > largest_split_loop) return;
        const analysis::CountedLoop counting = *analysis::counted(symbols, op);
        if (!analysis::is_triangular(strides, counting, 0)) return;
        const Value fixed = launch.sizes.front();
        const auto moves = [&](Value end) { return (strides.dependence.of(end) & only(0)) != 0; };
        if (moves(counting.first)) op.operands[counting.parameter] = fixed;
        for (Op& inner : op.regions.front().ops) {
            if (&inner == counting.comparison && moves(counting.limit))
                std::ranges::replace(inner.operands, counting.limit, fixed);
        }
    });
    return copy;
}

/// What comes before the loop runs again at each turn, and no instance may leave it early.
void Chooser::choose_swept_loop() {
    const auto loop = std::ranges::find_if(body.ops, [&](const Op& op) {
        return !is_pure(op) &&
               !(op.code == Opcode::load && !written_memories(symbols, body).contains(op.memory));
    });
    const auto counting = analysis::counted(symbols, *loop);
    if (!counting || !context.allows(Optimisation::sweep) || !can_jam() || schedule.row_axis ||
        !reductions.empty() || schedule.inner_axis != schedule.lane_axis ||
        !launch.versions.empty() || contains(body, Opcode::declare) ||
        !analysis::counts_up_plainly(symbols, *loop, *counting) ||
        counting->test == analysis::CountedLoop::Test::up_to ||
        !analysis::sources_of(symbols, strides.definitions, {counting->first, counting->limit})
             .is_invariant())
        return;
    const Region& trip = loop->regions.front();
    const auto leaves = [&](const Op& op) {
        return exits_to(op, loop->label) || op.code == Opcode::fault;
    };
    const auto walks_down = [&](const Op& op) {
        if (op.code != Opcode::load || !op.in_bounds ||
            strides.stride(address_of(op), schedule.lane_axis) != op.number)
            return false;
        Values row = address_of(op).indices;
        const analysis::Linear along = strides.form(row.back());
        row.pop_back();
        for (const auto& [term, factor] : along.terms) {
            if (term != counting->counter) row.push_back(term);
        }
        return analysis::sources_of(symbols, strides.definitions, row).opaque ==
               std::set{counting->counter};
    };
    const auto is_vector = [&](Value value) { return symbols.type(value).is_vector(); };
    if (count_ops(*loop, leaves) > 1 || analysis::is_escaped(*loop) ||
        contains(trip, Opcode::loop) || trip.parameters.size() > 9 ||
        std::ranges::any_of(trip.parameters, is_vector) || count_ops(trip, walks_down) == 0)
        return;
    schedule.swept_loop = loop->label;
    context.notes.add(loop->where, Note::swept);
}

void Chooser::choose_split_loops() {
    const Estimate model = estimate();
    const Axes tiled =
        only(schedule.lane_axis) | only(schedule.row_axis.value_or(schedule.lane_axis));
    walk(body, [&](const Op& loop) {
        if (loop.code != Opcode::loop || schedule.loops.contains(loop.label) ||
            loop.label == schedule.swept_loop || size_of(loop) > largest_split_loop)
            return;
        if ((strides.dependence.divergence(loop.label) & tiled) != 0 && is_staggered(loop)) {
            schedule.loops[loop.label] = LoopMode::staggered;
            return context.notes.add(loop.where, Note::staggered);
        }
        if (contains(loop.regions.front(), Opcode::loop)) return;
        walk(loop, [&](const Op& op) {
            if ((op.code != Opcode::load && op.code != Opcode::store) || schedule.row_axis ||
                !context.allows(Optimisation::coalesce) || model.is_dense(op) ||
                !model.moves_along_row(op, loop) ||
                (op.code == Opcode::load &&
                 std::ranges::count(schedule.operands, op.result(), &Operand::value) > 0))
                return;
            schedule.loops[loop.label] = LoopMode::transposed;
            if (!analysis::trip_count(symbols, *analysis::counted(symbols, loop)))
                schedule.suffers_from_idle_lanes = loop.where;
            context.notes.add(loop.where, Note::transposed);
        });
    });
}

/// What an inner loop loads, the loop around it has mostly fetched before.
void Chooser::choose_descending_loops(const Region& region) {
    for (const Op& op : region.ops) {
        if (op.code != Opcode::loop) {
            for (const Region& inner : op.regions) choose_descending_loops(inner);
            continue;
        }
        const auto counting = analysis::counted(symbols, op);
        if (!counting || analysis::trip_count(symbols, *counting) ||
            op.label == schedule.swept_loop || contains(op.regions.front(), Opcode::loop) ||
            schedule.loops.contains(op.label))
            continue;
        const auto descends = [&](const Op& load) {
            return load.code == Opcode::load && load.rank == 2 &&
                   strides.stride(address_of(load), schedule.lane_axis) == load.number &&
                   strides.form(load.operands[1]).terms.contains(counting->counter);
        };
        // A register tile goes down its panel, however the array lies that is packed into it.
        const auto has_panel = [&](const Operand& operand) {
            return operand.is_packed && operand.loop == op.label && schedule.row_axis &&
                   operand.axis == schedule.lane_axis;
        };
        if (count_ops(op, descends) > 0 || std::ranges::any_of(schedule.operands, has_panel))
            schedule.loops[op.label] = LoopMode::descends;
    }
}

/// Lanes that each have a tree of their own cannot walk together.
void Chooser::choose_packet(const Op& loop, const analysis::Strides& own) {
    const std::set<Value> inputs = free_values(symbols, loop.regions.front());
    const Axes apart = own.dependence.of(Values(inputs.begin(), inputs.end()));
    if ((apart & only(schedule.lane_axis)) != 0) return;
    context.notes.add(loop.where, Note::in_packets);

    // The rays of a square agree for longer than those of a row. A `@reduce` counts on rows.
    if (schedule.has_squares || !context.allows(Optimisation::squares) || launch.rank < 2 ||
        schedule.lane_axis != 0 || (apart & only(1)) != 0 || launch.fast || !reductions.empty() ||
        !launch.group.empty())
        return;
    schedule.has_squares = true;
    context.notes.add(launch.where, Note::squares);
}

void Chooser::choose_loop_modes(const Region& region) {
    const analysis::Strides own(symbols, &region == &body ? in_step : region);
    Estimate model(symbols, launch, reductions, own, schedule.lane_axis, schedule.inner_axis);
    static_cast<void>(model.of(region));
    std::set<MemoryId> packets;
    walk(region, [&](const Op& op) {
        if (op.code != Opcode::loop || contains(op, Opcode::barrier)) return;
        if (const MemoryId packet = analysis::packet_of(symbols, op)) {
            schedule.loops[op.label] = LoopMode::per_lane;
            if (packets.insert(packet).second) choose_packet(op, own);
        } else if (model.per_lane_loops.contains(op.label) &&
                   context.allows(Optimisation::per_lane)) {
            schedule.loops[op.label] = LoopMode::per_lane;
            context.notes.add(op.where, Note::one_lane_at_a_time);
        } else if (!model.diverges(op) && context.allows(Optimisation::refill)) {
            choose_refill(op, op.regions.front(), model);
        }
    });
}

/// Refilling runs the rest of the outer loop on nearly every trip of the inner one.
void Chooser::choose_refill(const Op& outer, const Region& region, Estimate& model) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::declare) return;
        if (op.code == Opcode::block || op.code == Opcode::branch) {
            for (const Region& inner : op.regions) choose_refill(outer, inner, model);
        }
        if (op.code != Opcode::loop || !model.loses_lanes(op) ||
            schedule.loops.contains(outer.label) || model.per_lane_loops.contains(op.label)) {
            continue;
        }
        // Lanes that are at different trips would gather what they now load once between them.
        const Definitions definitions(op.regions.front());
        const auto counting = analysis::counted(symbols, op);
        const auto follows_counter = [&](const Op& load) {
            return load.code == Opcode::load && model.is_dense(load) &&
                   analysis::sources_of(symbols, definitions, load.operands)
                       .outside.contains(counting->counter);
        };
        if (counting && count_ops(op, follows_counter) > 0) continue;
        // What runs one lane at a time has no idle lanes to fill.
        const double trip = model.of(op.regions.front(), true).in_lanes;
        const double rest =
            model.of(outer.regions.front(), true).vector() - model.of_loop(op).vector();
        if (trip < 2 * rest || trip < 100) continue;
        schedule.loops[outer.label] = LoopMode::refills;
        schedule.loops[op.label] = LoopMode::refilled;
        context.notes.add(op.where, Note::lanes_refilled);
    }
}

} // namespace bacon::passes
