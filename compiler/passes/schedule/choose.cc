#include "analysis/cost.hh"
#include "passes/schedule/estimate.hh"
#include "passes/schedule/operands.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

constexpr std::array<const char*, 3> axis_names{"$col", "$row", "$dep"};
constexpr int largest_jammed_body = 300;
/// Straight code of this cost is more than a processor can overlap with its next instance.
constexpr int long_chain = 60;

/// Vector registers that a tile may fill with running values, leaving some for its operands.
int spare_registers(int lanes) { return lanes == 16 ? 24 : 12; }

class Chooser {
  public:
    Chooser(const Symbols& symbols, const Launch& launch, const Reductions& reductions,
            Context& context)
        : symbols(symbols), launch(launch), reductions(reductions), context(context),
          body(launch.fast_or_general().body), strides(symbols, body) {}

    Schedule run() && {
        choose_axes();
        if (schedule.vectorises) {
            choose_tiles();
        } else {
            limit_blocks();
        }
        schedule.shuffles_blocks =
            !schedule.row_axis && contains(launch.general.body, Opcode::loop);
        return schedule;
    }

  private:
    void choose_tiles() {
        explain_accesses();
        if (can_jam()) find_row_axis();
        for (std::size_t variant = 1; variant < variant_lanes.size(); ++variant) {
            schedule.tiles[variant] = tile_for(variant_lanes[variant]);
        }
        limit_blocks();
        choose_edge();
        choose_slivers();
        choose_loop_modes(launch.general.body);
        if (launch.fast) choose_loop_modes(launch.fast->body);
        if (schedule.row_axis) choose_copies();
    }

    [[nodiscard]] Estimate estimate() const {
        return {symbols, launch, reductions, strides, schedule.lane_axis, schedule.inner_axis};
    }

    [[nodiscard]] bool is_narrow(int axis) const {
        return symbols.integer((launch.group.empty() ? launch.sizes : launch.group)[axis])
                   .value_or(8) < 4;
    }

    void choose_axes() {
        const Estimate::Cost plain = estimate().of(body);
        schedule.instance_cost = static_cast<std::int64_t>(std::clamp(plain.scalar / 8, 1.0, 1e6));
        if (!context.allows(Optimisation::vectorise))
            return context.notes.add(launch.where, Note::lanes_switched_off);
        double best = plain.scalar;
        const int axes = context.allows(Optimisation::axis) ? launch.rank : 1;
        for (int lane_axis = 0; lane_axis < axes; ++lane_axis) {
            for (int inner_axis = 0; inner_axis < axes; ++inner_axis) {
                if (is_narrow(lane_axis) || is_narrow(inner_axis)) continue;
                if (!launch.group.empty() && inner_axis != lane_axis) continue;
                // Ranges are usually laid out like their arrays, so the last axis wins a near tie.
                const double bias =
                    (lane_axis == 0 ? 1 : 1.1) * (inner_axis == lane_axis ? 1 : 1.15);
                const double cost =
                    bias * Estimate(symbols, launch, reductions, strides, lane_axis, inner_axis)
                               .of(body)
                               .vector();
                if (cost >= best && (schedule.vectorises || context.allows(Optimisation::scalar)))
                    continue;
                best = cost;
                schedule = {.vectorises = true,
                            .lane_axis = lane_axis,
                            .inner_axis = inner_axis,
                            .instance_cost = schedule.instance_cost};
            }
        }
        if (!schedule.vectorises) {
            while (schedule.inner_axis + 1 < launch.rank && is_narrow(schedule.inner_axis))
                ++schedule.inner_axis;
            return context.notes.add(launch.where, Note::lanes_would_lose);
        }
        if (schedule.lane_axis == 0)
            return context.notes.add(launch.where, Note::lanes_along_columns);
        context.notes.add(launch.where, Note::lanes_along_other_axis,
                          axis_names[schedule.lane_axis]);
    }

    void explain_accesses() {
        const Estimate model = estimate();
        walk(body, [&](const Op& op) {
            if ((op.code != Opcode::load && op.code != Opcode::store) || model.is_dense(op)) return;
            context.notes.add(op.where, op.code == Opcode::load ? Note::gathered : Note::scattered,
                              symbols.memory(op.memory).name, axis_names[schedule.lane_axis]);
        });
    }

    [[nodiscard]] bool can_jam() const {
        Estimate model = estimate();
        static_cast<void>(model.of(body));
        const auto is_serial = [](const Op& op) {
            return op.code == Opcode::declare || op.code == Opcode::atomic ||
                   op.code == Opcode::push || op.code == Opcode::print;
        };
        return launch.fast && context.allows(Optimisation::jam) && model.per_lane_loops.empty() &&
               size_of(body) <= largest_jammed_body && count_ops(body, is_serial) == 0;
    }

    /// The innermost loop that takes the most time.
    [[nodiscard]] const Op* hottest_loop(const Region& region) const {
        const Op* hottest = nullptr;
        double most = 0;
        walk(region, [&](const Op& op) {
            const double cost = op.code == Opcode::loop ? estimate().of_loop(op).vector() : 0;
            if (cost > most) std::tie(most, hottest) = std::pair(cost, &op);
        });
        const Op* inner = hottest != nullptr ? hottest_loop(hottest->regions.front()) : nullptr;
        return inner != nullptr ? inner : hottest;
    }

    /// Rows share what a loop loads along the lanes, if it does not depend on their axis.
    void find_row_axis() {
        const Op* loop = hottest_loop(body);
        if (loop == nullptr || !context.allows(Optimisation::tile)) return;
        const auto diverges = [&](const Op& op) {
            return is_construct(op) && strides.dependence.divergence(op.label) != 0;
        };
        for (int axis = 0; axis < launch.rank && count_ops(*loop, diverges) == 0; ++axis) {
            const auto is_shared = [&](const Op& op) {
                const Axes axes =
                    strides.dependence.of(op) & (only(axis) | only(schedule.lane_axis));
                return op.code == Opcode::load && op.in_bounds && axes == only(schedule.lane_axis);
            };
            if (axis == schedule.lane_axis || is_narrow(axis) || count_ops(*loop, is_shared) == 0)
                continue;
            schedule.row_axis = schedule.inner_axis = axis;
            return context.notes.add(loop->where, Note::register_tile, axis_names[axis],
                                     axis_names[schedule.lane_axis]);
        }
    }

    /// How many vector registers the values take, for each vector of instances.
    [[nodiscard]] int registers(const std::set<Value>& values) const {
        int count = 0;
        for (const Value value : values) {
            if (strides.stride(value, schedule.lane_axis)) continue; // One scalar stands for it.
            count += symbols.type(value).scalar_bytes() == 8 ? 2 : 1;
        }
        return std::max(count, 1);
    }

    [[nodiscard]] Tile tile_for(int lanes) {
        Tile tile{1, 1, 1};
        int vectors = 1;
        const Op* loop = can_jam() ? hottest_loop(body) : nullptr;
        if (loop != nullptr) {
            const Values& carried = loop->regions.front().parameters;
            std::set<Value> live = free_values(symbols, loop->regions.front());
            live.insert(carried.begin(), carried.end());
            if (estimate().diverges(*loop)) live.insert(loop->results.begin(), loop->results.end());
            const int fit = spare_registers(lanes) / registers(live);
            if (schedule.row_axis) {
                vectors = std::max(fit / 6, 1);
                tile[*schedule.row_axis] = std::max(fit / vectors, 2);
            } else {
                vectors = std::clamp(fit, 1, 8);
                // A trip that may be the last waits for the one before, so it needs company even
                // more.
                if (estimate().diverges(*loop))
                    vectors = size_of(*loop) < 32 ? 2 : size_of(*loop) < 150 ? 4 : 1;
            }
        } else if (can_jam() && !reductions.empty()) {
            int running = 0;
            for (const Reduction& reduction : reductions)
                running += static_cast<int>(reduction.offsets.size());
            vectors = running <= 2 && schedule.instance_cost < long_chain &&
                              estimate().of(body).per_lane == 0
                          ? 4 / running
                          : 1;
        } else if (can_jam() && schedule.instance_cost >= long_chain) {
            vectors = 4;
        }
        if (vectors > 1) context.notes.add(launch.where, Note::several_vectors);
        tile[schedule.lane_axis] = vectors * lanes;
        return tile;
    }

    void limit_blocks() {
        if (!context.allows(Optimisation::block) || !launch.group.empty()) return;
        if (schedule.row_axis) {
            schedule.largest_block[*schedule.row_axis] = 48;
            schedule.largest_block[schedule.lane_axis] = 512;
            return context.notes.add(launch.where, Note::blocks_of_tiles);
        }
        // Where the inner loop runs across an array's rows, their cache lines must last until
        // reused.
        const int inner = schedule.inner_axis;
        walk(body, [&](const Op& op) {
            if ((op.code != Opcode::load && op.code != Opcode::store) || op.rank < 2) return;
            const Address address = address_of(op);
            const Axes along_row = strides.dependence.of(address.indices.back());
            const Axes across =
                strides.dependence.of(Values(address.indices.begin(), address.indices.end() - 1));
            if ((across & only(inner)) == 0 || along_row == 0 || (along_row & only(inner)) != 0)
                return;
            for (int axis = 0; axis < launch.rank; ++axis) {
                if (axis == inner || (along_row & only(axis)) != 0)
                    schedule.largest_block[axis] = 64;
            }
            context.notes.add(op.where, Note::square_blocks);
        });
    }

    void choose_edge() {
        const std::set<MemoryId> written = written_memories(symbols, body);
        const auto shows_repeats = [&](const Op& op) {
            if (op.code == Opcode::load) {
                return symbols.memory(op.memory).space == Space::global &&
                       written.contains(op.memory);
            }
            return op.code == Opcode::print || (is_write(op) && op.code != Opcode::store);
        };
        if (!context.allows(Optimisation::shift) || !launch.group.empty()) return;
        if (count_ops(body, shows_repeats) == 0) {
            schedule.edge = Schedule::Edge::shift;
        } else if (schedule.row_axis) {
            schedule.edge = Schedule::Edge::shift_masked;
        } else {
            return;
        }
        context.notes.add(launch.where, Note::last_tile_shifted);
    }

    /// They take one more copy of the body, so it must be a small and plain one.
    void choose_slivers() {
        constexpr int largest_body = 400;
        const Region& general = launch.general.body;
        const auto is_costly = [&](const Op& op) {
            return op.code == Opcode::declare || op.code == Opcode::print ||
                   (is_write(op) && op.code != Opcode::store) ||
                   (op.code == Opcode::builtin && !op.has(Builtin::sqrt) &&
                    analysis::cost_of(symbols, op) > 1);
        };
        schedule.has_scalar_slivers = context.allows(Optimisation::slivers) && launch.fast &&
                                      launch.has_edges && launch.rank > 1 &&
                                      size_of(general) <= largest_body &&
                                      count_ops(general, is_costly) == 0;
        if (schedule.has_scalar_slivers) context.notes.add(launch.where, Note::scalar_slivers);
    }

    void choose_copies() {
        schedule.operands = find_operands(symbols, launch, schedule, context);
        if (!reductions.empty() || !context.allows(Optimisation::stage)) return;
        const auto staging = find_staging(symbols, launch, schedule);
        if (!staging) return;
        schedule.tiles[simt] = staging->tile;
        schedule.group = staging->group;
        context.notes.add(launch.where, Note::staged);
    }

    void choose_loop_modes(const Region& region) {
        const analysis::Strides own(symbols, region);
        Estimate model(symbols, launch, reductions, own, schedule.lane_axis, schedule.inner_axis);
        static_cast<void>(model.of(region));
        walk(region, [&](const Op& op) {
            if (op.code != Opcode::loop || contains(op, Opcode::barrier)) return;
            if (model.per_lane_loops.contains(op.label) && context.allows(Optimisation::per_lane)) {
                schedule.loops[op.label] = LoopMode::per_lane;
                context.notes.add(op.where, Note::one_lane_at_a_time);
            } else if (!model.diverges(op) && context.allows(Optimisation::refill)) {
                choose_refill(op, op.regions.front(), model);
            }
        });
    }

    /// Refilling runs the rest of the outer loop on nearly every trip of the inner one.
    void choose_refill(const Op& outer, const Region& region, Estimate& model) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::declare) return;
            if (op.code == Opcode::block || op.code == Opcode::branch) {
                for (const Region& inner : op.regions) choose_refill(outer, inner, model);
            }
            if (op.code != Opcode::loop || !model.diverges(op) ||
                schedule.loops.contains(outer.label) || model.per_lane_loops.contains(op.label)) {
                continue;
            }
            const double trip = model.of(op.regions.front(), true).vector();
            const double rest =
                model.of(outer.regions.front(), true).vector() - model.of_loop(op).vector();
            if (trip < 2 * rest || trip < 100) continue;
            schedule.loops[outer.label] = LoopMode::refills;
            schedule.loops[op.label] = LoopMode::refilled;
            context.notes.add(op.where, Note::lanes_refilled);
        }
    }

    const Symbols& symbols;
    const Launch& launch;
    const Reductions& reductions;
    Context& context;
    const Region& body;
    analysis::Strides strides;
    Schedule schedule;
};

} // namespace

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
}

} // namespace bacon::passes
