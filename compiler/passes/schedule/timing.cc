#include "passes/schedule/timing.hh"

#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;
using analysis::only;

namespace {

constexpr double instructions_per_cycle = 2.5;
/// How many waiting instructions a processor looks past.
constexpr double window = 48;
/// The instructions, on each trip, for a value that has no register.
constexpr double spill = 1.2;
/// The cycles of a load that partly overlaps a recent store.
constexpr double stalled_load = 15;
/// The cycles that a trip waits when it goes on to a new row, which nothing has fetched ahead.
constexpr double new_row = 16;
/// The cycles that a branch on what lanes have just computed loses, on average, to wrong guesses.
constexpr double doubtful_branch = 12;
/// Rows a power of two apart share a set of the cache, which holds about this many.
constexpr int most_rows = 16;
/// How much more that costs where the lines are written, and so have to be written back.
constexpr int evicting_stores = 6;
/// How much longer a divergent loop runs each time that its lanes are doubled.
constexpr double longer_for_twice_the_lanes = 1.12;

} // namespace

Timing::Timing(const Symbols& symbols, const analysis::Strides& strides, Estimate model,
               Processor processor, int lane_axis, int inner_axis)
    : symbols(symbols), strides(strides), model(std::move(model)), processor(processor),
      lane_axis(lane_axis), inner_axis(inner_axis) {}

double Timing::cycles(const Region& body, int count) {
    vectors = count;
    ready.clear();
    loaded.clear();
    return cycles_of_trip(body);
}

double Timing::cycles_of_trip(const Region& region) {
    // What an outer loop carries is long since there.
    auto outside = std::exchange(ready, {});
    for (const Value parameter : region.parameters) {
        if ((strides.dependence.of(parameter) & only(lane_axis)) != 0) ready[parameter] = {0, 0.0};
    }
    Trip trip;
    follow(region, 1, trip);
    ready = std::move(outside);
    const int available = processor.lanes == 16 && !processor.is_narrow ? 30 : 14;
    trip.instructions += spill * std::max(vectors * most_live(region) - available, 0.0);
    const double overlapping = std::max(window / std::max(trip.instructions, 1.0), 1.0);
    return trip.inner_cycles + std::max({trip.instructions / instructions_per_cycle,
                                         trip.recurrence, trip.longest_path / overlapping});
}

bool Timing::varies(const Op& op) const {
    return (strides.dependence.of(op) & only(lane_axis)) != 0;
}

void Timing::follow(const Region& region, double chance, Trip& trip) {
    if (region.ops.back().code == Opcode::fault) return;
    for (const Op& op : region.ops) {
        if (left_out.contains(&op)) continue;
        if (is_construct(op)) {
            follow_construct(op, chance, trip);
            continue;
        }
        if (kind_of(op.code) == OpKind::terminator) {
            hand_over(op, trip);
            continue;
        }
        const bool is_hoisted = model.loops.empty() &&
                                (is_pure(op) || (op.code == Opcode::load && op.in_bounds)) &&
                                (strides.dependence.of(op) & only(inner_axis)) == 0;
        const Estimate::Cost cost =
            is_hoisted ? Estimate::Cost{} : model.of_op(op, !model.loops.empty());
        const bool takes_each_lane = is_access(op) && !model.is_dense(op);
        const double width = takes_each_lane ? processor.lanes / 8.0
                             : op.results.empty()
                                 ? 1
                                 : std::max(registers(op.result()), 1.0) /
                                       (symbols.type(op.result()).scalar_bytes() == 8 ? 2 : 1);
        trip.instructions +=
            chance * (varies(op) ? vectors * cost.vector() * width : cost.vector() / 2);
        Ready result = latest(op.operands);
        result.path += chance * latency(op);
        if (result.carried) *result.carried += chance * latency(op);
        for (const Value value : op.results) ready[value] = result;
        trip.longest_path = std::max(trip.longest_path, result.path);
        if (is_access(op) && varies(op) && !model.loops.empty()) weigh_rows(op, trip);
        if (op.code == Opcode::reduce && cost.per_lane == 0)
            trip.recurrence = std::max(trip.recurrence, 4.0);
        if (op.code == Opcode::load && op.rank > 0)
            loaded.try_emplace(op.memory, address_of(op).indices);
        if (op.code == Opcode::store && model.loops.empty() && loaded.contains(op.memory) &&
            loaded.at(op.memory) != address_of(op).indices)
            trip.recurrence = std::max(trip.recurrence, result.path + stalled_load);
    }
}

void Timing::weigh_rows(const Op& access, Trip& trip) const {
    const Op& loop = *model.loops.back();
    if (!model.is_dense(access)) {
        const bool is_packed = model.loops.size() > 1 && model.depends_only_on(access, loop);
        const bool has_own_row = model.moves_along_row(access, loop) ||
                                 (staggered.contains(loop.label) && access.rank > 1);
        if (has_own_row && !is_packed && vectors * processor.lanes > most_rows)
            trip.inner_cycles +=
                (is_write(access) ? evicting_stores : 1) * vectors * processor.lanes;
    } else if (access.rank > 1 && model.loops.size() == 1 && loop.label != swept_loop) {
        Values row = address_of(access).indices;
        row.pop_back();
        if (!analysis::sources_of(symbols, strides.definitions, row).opaque.empty())
            trip.recurrence = std::max(trip.recurrence, new_row);
    }
}

void Timing::follow_construct(const Op& op, double chance, Trip& trip) {
    constructs[op.label] = &op;
    const double doublings = std::log2(vectors * processor.lanes / 8.0);
    if (op.code == Opcode::loop) {
        model.loops.push_back(&op);
        const bool is_in_step = staggered.contains(op.label);
        if (is_in_step) {
            const auto counting = analysis::counted(symbols, op);
            left_out.insert({counting->comparison, &op.regions.front().ops[counting->guard]});
        }
        const double straggling =
            model.diverges(op) && !is_in_step ? std::pow(longer_for_twice_the_lanes, doublings) : 1;
        trip.inner_cycles += chance * straggling * analysis::likely_length(symbols, op) *
                             cycles_of_trip(op.regions.front());
        model.loops.pop_back();
        return;
    }
    const bool is_divergent = op.code == Opcode::branch && varies(op);
    if (op.code == Opcode::branch)
        trip.instructions += chance * (is_divergent ? 2 * vectors + 2 : 1);
    if (!model.loops.empty() && model.is_rare_work(op))
        trip.inner_cycles += chance * doubtful_branch;
    // A side runs if any lane wants it.
    const double share = is_divergent ? 1 - std::pow(0.5, 1 + doublings / 2)
                                      : 1.0 / static_cast<double>(op.regions.size());
    for (const Region& inner : op.regions) follow(inner, chance * share, trip);
}

void Timing::hand_over(const Op& exit, Trip& trip) {
    if (exit.code == Opcode::repeat) {
        trip.recurrence = std::max(trip.recurrence, latest(exit.operands).carried.value_or(0));
    } else if (exit.code == Opcode::exit && constructs.contains(exit.label) &&
               constructs.at(exit.label)->code != Opcode::loop) {
        const Values& results = constructs.at(exit.label)->results;
        for (std::size_t i = 0; i < results.size(); ++i)
            ready[results[i]] = latest({results[i], exit.operands[i]});
    }
}

Timing::Ready Timing::latest(const Values& values) const {
    Ready all;
    for (const Value value : values) {
        const auto one = ready.find(value);
        if (one != ready.end())
            all = {std::max(all.path, one->second.path),
                   std::max(all.carried, one->second.carried)};
    }
    return all;
}

double Timing::latency(const Op& op) const {
    if (!varies(op)) return 0;
    if (op.code == Opcode::load) return model.is_dense(op) ? 7 : 25;
    if (!is_pure(op)) return 0;
    const int cost = analysis::cost_of(symbols, op);
    const bool rounds = op.code == Opcode::add || op.code == Opcode::subtract ||
                        op.code == Opcode::multiply_add || op.code == Opcode::convert;
    // The instructions of a maths function are mostly one chain.
    if (cost > 1) return (cost > analysis::cost_of_a_division ? 3 : 1.6) * cost;
    return op.code == Opcode::multiply || (rounds && symbols.type(op.result()).is_float()) ? 3.5
                                                                                           : cost;
}

double Timing::registers(Value value) const {
    if (strides.stride(value, lane_axis)) return 0; // One scalar stands for it.
    const Type type = symbols.type(value);
    const int bytes = processor.is_narrow ? std::max(type.scalar_bytes(), 2) * 2
                                          : std::max(type.scalar_bytes(), 4);
    return type.width * bytes / 4.0;
}

/// In registers for each vector, outside any inner loop.
double Timing::most_live(const Region& region) const {
    const std::set<Value> outside = free_values(symbols, region);
    std::set<Value> live;
    double most = 0;
    double now = 0;
    // What does not change can wait in memory, and be read by the instruction that needs it.
    for (const Value value : outside) now += registers(value) / 2;
    const auto go_back = [&](const auto& self, const Region& inner) -> void {
        for (auto op = inner.ops.rbegin(); op != inner.ops.rend(); ++op) {
            for (const Value result : op->results)
                now -= live.erase(result) != 0 ? registers(result) : 0;
            for (const Region& side : op->regions) {
                if (op->code != Opcode::loop && side.ops.back().code != Opcode::fault)
                    self(self, side);
            }
            for (const Value use : op->operands) {
                if (!outside.contains(use) && live.insert(use).second) now += registers(use);
            }
            most = std::max(most, now);
        }
    };
    go_back(go_back, region);
    return most;
}

} // namespace bacon::passes
