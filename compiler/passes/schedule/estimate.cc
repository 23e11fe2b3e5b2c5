#include "passes/schedule/estimate.hh"

#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "analysis/packets.hh"
#include "analysis/slice.hh"
#include "analysis/tables.hh"

#include <bit>
#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::only;

namespace {

constexpr double lanes = 8;
constexpr double gather = 18;
constexpr double scatter = 20;
/// A processor runs twice as many scalar instructions at once, and hardly notices a check.
constexpr double scalar_speed = 2;
constexpr double check = 0.25;
constexpr double mispredict = 8;
/// A way out is taken only once.
constexpr double mispredicted_exit = 3;
/// Of a scalar that comes as one of a quad.
constexpr double transposition = 4;
/// Each further shuffle of a look-up in registers, with its blend, serves about so many.
constexpr double bytes_for_each_pick = 100;
/// Of an element of a packed panel.
constexpr double packed = 1.5;
/// Scalars run beside the vectors, but their results often have to be broadcast.
constexpr double scalar_among_vectors = 1;
/// Of taking one lane's values out of their vectors for a loop, and putting its results back.
constexpr double leaving_the_lanes = 8;
/// How much longer a scalar loop takes for each load in a row that its next trip must wait for.
constexpr double chasing = 0.6;
/// Only a body without lanes checks a counter at its loop's ends instead.
constexpr double checking_each_trip = 1.2;
/// How much longer a divergent loop runs for its slowest lane than for an average one.
constexpr double straggling = 2;

} // namespace

void Estimate::Cost::add(const Cost& part, double times) {
    in_lanes += times * part.in_lanes;
    per_lane += times * part.per_lane;
    scalar += times * part.scalar;
}

Estimate::Estimate(const Symbols& symbols, const Launch& launch, const Reductions& reductions,
                   const analysis::Strides& strides, int lane_axis, int inner_axis)
    : symbols(symbols), launch(launch), reductions(reductions), strides(strides),
      lane_axis(lane_axis), inner_axis(inner_axis) {}

bool Estimate::varies(const Op& op, int axis) const {
    return (strides.dependence.of(op) & only(axis)) != 0;
}

bool Estimate::diverges(const Op& construct) const {
    return (strides.dependence.divergence(construct.label) & only(lane_axis)) != 0;
}

bool Estimate::is_rare_work(const Op& op) const {
    const auto is_skipped = [&](const Region& side) {
        return side.ops.back().code != Opcode::fault &&
               !analysis::is_cheaper_than_a_branch(symbols, side);
    };
    return op.code == Opcode::branch && !is_coherent(op.operands.front()) &&
           std::ranges::any_of(op.regions, is_skipped);
}

bool Estimate::loses_lanes(const Op& loop) const {
    std::set<Label> inside;
    return count_ops(loop.regions.front(), [&](const Op& op) {
               if (!op.regions.empty()) inside.insert(op.label);
               return op.code == Opcode::exit && !inside.contains(op.label) && diverges(op);
           }) > 0;
}

Estimate::Cost Estimate::of(const Region& region, bool is_in_loop) {
    Cost total;
    if (region.ops.back().code == Opcode::fault) return total;
    for (const Op& op : region.ops) {
        const bool can_move = is_pure(op) || (op.code == Opcode::load && op.in_bounds);
        const bool leaves_tile_loop = can_move && !is_in_loop && !varies(op, inner_axis);
        total.add(of_op(op, is_in_loop), leaves_tile_loop ? 1.0 / 32 : 1);
    }
    return total;
}

Estimate::Cost Estimate::of_op(const Op& op, bool is_in_loop) {
    if (is_pure(op)) {
        const double cost = analysis::cost_of(symbols, op);
        const Type type = symbols.type(op.result());
        const bool divides = op.code == Opcode::divide || op.code == Opcode::remainder;
        double registers = type.width * (type.scalar_bytes() == 8 ? 2 : 1);
        if (divides && type.is_integer() && !symbols.constant(op.operands[1]))
            registers = type.scalar_bytes() == 8                                         ? lanes
                        : (strides.dependence.of(op.operands[1]) & only(lane_axis)) != 0 ? 3
                                                                                         : 1;
        return {cost * (varies(op, lane_axis) ? registers : scalar_among_vectors), 0,
                op.code == Opcode::in_range
                    ? 0
                    : cost * lanes /
                          (type.is_float() && (cost == 1 || op.code == Opcode::builtin)
                               ? 1
                               : scalar_speed)};
    }
    switch (op.code) {
    case Opcode::load:
    case Opcode::store: return of_access(op, is_in_loop);
    case Opcode::reduce: return of_reduce(op);
    case Opcode::block: return of(op.regions.front(), is_in_loop);
    case Opcode::branch: return of_branch(op, is_in_loop);
    case Opcode::loop: return of_loop(op);
    case Opcode::atomic:
    case Opcode::push:
    case Opcode::print: return {0, 11 * lanes, 10 * lanes};
    default: return {};
    }
}

void Estimate::for_each_cost(const Region& region, double times, bool in_lanes,
                             const Visitor& visit) {
    if (region.ops.back().code == Opcode::fault) return;
    for (const Op& op : region.ops) {
        if (!is_construct(op)) {
            const Cost cost = of_op(op, !loops.empty());
            visit(op, times * (in_lanes ? cost.vector() : cost.scalar));
            continue;
        }
        const bool is_loop = op.code == Opcode::loop;
        const double share = is_loop ? analysis::likely_length(symbols, op)
                                     : 1.0 / static_cast<double>(op.regions.size());
        if (is_loop) loops.push_back(&op);
        for (const Region& inner : op.regions)
            for_each_cost(inner, times * share, in_lanes && !per_lane_loops.contains(op.label),
                          visit);
        if (is_loop) loops.pop_back();
    }
}

/// Whether it changes only a few times along the lanes' axis, as `$col > $row` does.
bool Estimate::is_coherent(Value condition) const {
    const Op* op = strides.definitions.of(condition);
    if (op == nullptr || !varies(*op, lane_axis)) return true;
    switch (op->code) {
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_not:
        return std::ranges::all_of(op->operands, [&](Value part) { return is_coherent(part); });
    case Opcode::less:
    case Opcode::less_equal:
    case Opcode::equal:
    case Opcode::in_range:
        return std::ranges::all_of(
            op->operands, [&](Value side) { return strides.stride(side, lane_axis).has_value(); });
    default: return false;
    }
}

Estimate::Cost Estimate::of_branch(const Op& branch, bool is_in_loop) {
    Cost total{2, 0, lanes};
    const bool is_check = std::ranges::any_of(
        branch.regions, [](const Region& side) { return side.ops.back().code == Opcode::fault; });
    const bool is_erratic = diverges(branch) && !is_coherent(branch.operands.front());
    total.scalar *= is_check                         ? check
                    : !is_erratic                    ? 1
                    : analysis::leaving_side(branch) ? mispredicted_exit
                                                     : mispredict;
    for (const Region& side : branch.regions) {
        Cost cost = of(side, is_in_loop);
        // Under a mask, a scatter is a loop over the active lanes.
        const auto scatters = [&](const Op& op) {
            return op.code == Opcode::store && !is_dense(op);
        };
        if (is_erratic)
            cost.in_lanes =
                2 * (cost.in_lanes +
                     2 * scatter * static_cast<double>(std::ranges::count_if(side.ops, scatters)));
        total.add(cost, 0.5);
    }
    return total;
}

Estimate::Cost Estimate::of_loop(const Op& loop) {
    loops.push_back(&loop);
    Cost trip = of(loop.regions.front(), true);
    loops.pop_back();
    if (analysis::packet_of(symbols, loop)) {
        // What a packet does once for all lanes, instances without lanes have to do each alone.
        per_lane_loops.insert(loop.label);
        return {0, 0, trip.scalar};
    }
    if (diverges(loop)) {
        trip.in_lanes *= straggling;
        trip.scalar *= 1 + chasing * loads_chased(loop);
        // What lanes push by turns would all have to be sorted.
        const bool always_pushes =
            std::ranges::count(loop.regions.front().ops, Opcode::push, &Op::code) > 0;
        if (trip.vector() > trip.scalar || always_pushes ||
            shares_variable_with_per_lane_loop(loop)) {
            per_lane_loops.insert(loop.label);
            const bool has_checks = analysis::counted(symbols, loop) &&
                                    contains(loop, Opcode::fault) && is_always_reached(loop);
            trip = {0, trip.scalar * (has_checks ? checking_each_trip : 1), trip.scalar};
        }
    }
    Cost total;
    total.add(trip, analysis::likely_length(symbols, loop));
    if (per_lane_loops.contains(loop.label)) total.per_lane += leaving_the_lanes * lanes;
    return total;
}

/// Otherwise lanes also save on sorting out who needs it.
bool Estimate::is_always_reached(const Op& loop) const {
    const Function& body = launch.fast_or_general();
    const auto leaves = [&](const Op& op) { return exits_to(op, body.label); };
    return std::ranges::count(body.body.ops, loop.label, &Op::label) > 0 &&
           count_ops(body.body, leaves) == 1;
}

int Estimate::loads_chased(const Op& loop) const {
    const Region& body = loop.regions.front();
    if (body.ops.back().code != Opcode::repeat || contains(body, Opcode::loop)) return 0;
    int most = 0;
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
        std::map<Value, int> depths{{body.parameters[i], 0}};
        for (const Op& op : body.ops) {
            for (const Value operand : op.operands) {
                if (!depths.contains(operand) || (!is_pure(op) && op.code != Opcode::load))
                    continue;
                const int depth = depths.at(operand) + (op.code == Opcode::load ? 1 : 0);
                depths[op.result()] = std::max(depths[op.result()], depth);
            }
        }
        most = std::max(most, depths[body.ops.back().operands[i]]);
    }
    return most;
}

/// The loops of a tree walk share its stack, and belong together.
bool Estimate::shares_variable_with_per_lane_loop(const Op& loop) const {
    std::set<MemoryId> stacks;
    walk(loop, [&](const Op& inner) {
        if (inner.code != Opcode::loop || !per_lane_loops.contains(inner.label)) return;
        walk(inner, [&](const Op& op) {
            if (is_write(op) && symbols.memory(op.memory).space == Space::variable)
                stacks.insert(op.memory);
        });
    });
    walk(loop, [&](const Op& op) {
        if (op.code == Opcode::declare) stacks.erase(op.memory);
    });
    return !stacks.empty();
}

bool Estimate::overlaps(const Op& reduce) const {
    return reduction_of(reductions, reduce).owned == 0 &&
           (strides.dependence.of(address_of(reduce).indices) & only(0)) != 0;
}

bool Estimate::is_dense(const Op& access) const {
    const Address address = address_of(access);
    if (symbols.memory(access.memory).space == Space::variable && !lanes_are_trips) {
        return ((strides.dependence.of(address.indices) | strides.dependence.of(address.offset)) &
                only(lane_axis)) == 0;
    }
    const auto stride = strides.stride(address, lane_axis);
    const int bytes = accessed_type(symbols, access).scalar_bytes();
    if (!stride || std::abs(*stride) > analysis::widest_dense_step * bytes) return false;
    if (*stride < 0) return access.in_bounds && (access.code == Opcode::load || *stride == -bytes);
    return access.code == Opcode::load || *stride <= bytes ||
           (launch.fast && access.in_bounds && *stride <= bytes_moved(access));
}

/// How much of the array one instance moves that way, or would with all channels in its tile.
std::int64_t Estimate::bytes_moved(const Op& access) const {
    std::int64_t bytes = 0;
    walk(launch.fast->body, [&](const Op& op) {
        if (op.code != access.code || op.memory != access.memory) return;
        bytes += accessed_type(symbols, op).scalar_bytes() * accessed_type(symbols, op).width;
    });
    const std::int64_t channels = symbols.integer(launch.sizes[0]).value_or(1);
    return lane_axis == 1 && channels <= analysis::longest_short_axis ? bytes * channels : bytes;
}

/// Then no index has to be taken out of a vector.
bool Estimate::is_evenly_spaced(const Op& access) const {
    return access.in_bounds && std::ranges::all_of(access.operands, [&](Value part) {
               return strides.stride(part, lane_axis).has_value();
           });
}

bool Estimate::is_nearby(const Op& access) const {
    return access.number == accessed_type(symbols, access).scalar_bytes() &&
           symbols.memory(access.memory).space == Space::global &&
           strides.is_nearby(address_of(access), lane_axis);
}

bool Estimate::is_mostly_dense(const Op& access) const {
    return is_nearby(access) && strides.mostly_follows(access.operands[access.rank], lane_axis);
}

bool Estimate::is_placed_by_data(const Op& access) const {
    return std::ranges::any_of(
        analysis::sources_of(symbols, strides.definitions, address_of(access).indices).opaque,
        [&](Value source) { return strides.definitions.of(source) != nullptr; });
}

int Estimate::table_bytes(const Op& access) const {
    return launch.has_tables ? analysis::table_bytes(symbols, strides, access, lane_axis) : 0;
}

bool Estimate::has_window(const Op& access) const {
    return launch.has_windows && analysis::window_of(symbols, strides, access, lane_axis);
}

std::optional<int> Estimate::turning_axis(const Op& access) const {
    if (!can_turn || access.code != Opcode::load || access.rank == 0 || inner_axis != lane_axis ||
        is_dense(access) || !access.in_bounds)
        return std::nullopt;
    const Type type = symbols.type(access.result());
    for (int axis = 0; axis < launch.rank; ++axis) {
        const std::int64_t step = std::abs(strides.stride(address_of(access), axis).value_or(0));
        const bool is_long =
            symbols.integer(launch.sizes[axis]).value_or(INT_MAX) > analysis::longest_short_axis;
        if (axis != lane_axis && is_long && step < analysis::bytes_of_a_quad &&
            (step == type.scalar_bytes() * type.width || step == bytes_moved(access)))
            return axis;
    }
    return std::nullopt;
}

bool Estimate::streams(const Op& access) const {
    return symbols.memory(access.memory).space == Space::global && !is_placed_by_data(access) &&
           std::popcount(strides.dependence.of(address_of(access).indices)) == launch.rank;
}

bool Estimate::moves_along_row(const Op& access, const Op& loop) const {
    if (!access.in_bounds || diverges(loop) || access.rank == 0) return false;
    const auto counting = analysis::counted(symbols, loop);
    if (!counting || !analysis::counts_up_plainly(symbols, loop, *counting) ||
        access.number != accessed_type(symbols, access).scalar_bytes())
        return false;
    Values others = address_of(access).indices;
    analysis::Linear along = strides.form(others.back());
    others.pop_back();
    const auto step = along.terms.extract(counting->counter);
    for (const auto& [term, factor] : along.terms) others.push_back(term);
    return step && step.mapped() == 1 &&
           !analysis::sources_of(symbols, strides.definitions, others)
                .opaque.contains(counting->counter);
}

bool Estimate::depends_only_on(const Op& access, const Op& loop) const {
    if (access.code != Opcode::load || !access.in_bounds) return false;
    const auto counting = analysis::counted(symbols, loop);
    return counting && counting->step == 1 &&
           analysis::sources_of(symbols, strides.definitions, access.operands).opaque ==
               std::set{counting->counter};
}

Estimate::Cost Estimate::of_access(const Op& access, bool is_in_loop) const {
    const bool loads = access.code == Opcode::load;
    const int width = accessed_type(symbols, access).width;
    double cost = is_dense(access) ? (width > 1 ? 3 : 1) : loads ? gather : scatter;
    if (!varies(access, lane_axis)) return {1, 0, lanes};
    if (const int bytes = table_bytes(access)) return {3 + bytes / bytes_for_each_pick, 0, lanes};
    if (has_window(access)) return {gather / 2 * width, 0, lanes};
    if (turning_axis(access)) return {transposition, 0, lanes};
    // Bytes and shorts go into a vector by way of another register.
    const bool are_words = accessed_type(symbols, access).scalar_bytes() >= 4 || access.number == 4;
    if (is_nearby(access) || (loads && are_words && !is_dense(access) && is_evenly_spaced(access)))
        cost = is_mostly_dense(access) ? 2 : gather / 2;
    if (!is_dense(access) && !lanes_are_trips && !loops.empty()) {
        if (moves_along_row(access, *loops.back())) cost = transposition;
        if (loops.size() > 1 && depends_only_on(access, *loops.back())) cost = packed;
    }
    if (cost > transposition && access.number >= analysis::bytes_of_a_quad && width > 1)
        cost = gather / 3;
    for (int other = 0; other < launch.rank && !lanes_are_trips; ++other) {
        const bool may_be_packed = loads && is_in_loop && access.in_bounds && width == 1 &&
                                   !varies(access, other) && !symbols.constant(launch.sizes[other]);
        if (may_be_packed) cost = std::min(cost, packed);
    }
    const bool walks_down_columns = inner_axis != lane_axis && varies(access, inner_axis);
    return {cost * width + (!walks_down_columns ? 0 : reductions.empty() ? 6 : 2), 0, lanes};
}

Estimate::Cost Estimate::of_reduce(const Op& reduce) const {
    const double merge = size_of(reduce.regions.front());
    const auto slot =
        analysis::sources_of(symbols, strides.definitions, address_of(reduce).indices);
    if (slot.opaque.empty() &&
        ((slot.axes & only(inner_axis)) == 0 || (!loops.empty() && !lanes_are_trips)))
        return {merge, 0, merge * lanes};
    const Reduction& reduction = reduction_of(reductions, reduce);
    const double update = merge + (reduction.partial.sums_floats() ? 6 : 3);
    const bool is_looked_up =
        is_placed_by_data(reduce) && !strides.stride(address_of(reduce).indices.front(), lane_axis);
    if ((reduction.owned & only(lane_axis)) != 0 ||
        has_a_slot_for_each(strides, reduce, lane_axis)) {
        return {update + (is_looked_up ? gather + scatter : 0), 0, update * lanes};
    }
    return {0, (update + 3) * lanes, update * lanes};
}

} // namespace bacon::passes
