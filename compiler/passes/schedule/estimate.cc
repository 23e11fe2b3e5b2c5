#include "passes/schedule/estimate.hh"

#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"

namespace bacon::passes {

using namespace ir;
using analysis::only;

namespace {

constexpr double lanes = 8;
constexpr double usual_trips = 16;
constexpr double gather = 12;
constexpr double scatter = 16;
constexpr double mispredict = 3;
/// A scalar's result often has to be broadcast as well.
constexpr double scalar_among_vectors = 1.5;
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
        if (divides && type.is_integer() && !symbols.constant(op.operands[1])) registers = lanes;
        return {cost * (varies(op, lane_axis) ? registers : scalar_among_vectors), 0, cost * lanes};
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

Estimate::Cost Estimate::of_branch(const Op& branch, bool is_in_loop) {
    Cost total{2, 0, lanes};
    const bool is_check = branch.regions.back().ops.back().code == Opcode::fault;
    if (diverges(branch) && !is_check) total.scalar *= mispredict;
    for (const Region& side : branch.regions) {
        Cost cost = of(side, is_in_loop);
        if (diverges(branch)) cost.in_lanes *= 2;
        total.add(cost, 0.5);
    }
    return total;
}

Estimate::Cost Estimate::of_loop(const Op& loop) {
    Cost trip = of(loop.regions.front(), true);
    if (diverges(loop)) {
        trip.in_lanes *= straggling;
        if (trip.vector() > trip.scalar || shares_variable_with_per_lane_loop(loop)) {
            per_lane_loops.insert(loop.label);
            trip = {0, trip.scalar, trip.scalar};
        }
    }
    const auto counted = analysis::counted(symbols, loop);
    const auto trips = counted ? analysis::trip_count(symbols, *counted) : std::nullopt;
    Cost total;
    total.add(trip, trips ? static_cast<double>(*trips) : usual_trips);
    return total;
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

bool Estimate::is_dense(const Op& access) const {
    const Address address = address_of(access);
    if (symbols.memory(access.memory).space == Space::variable) {
        return ((strides.dependence.of(address.indices) | strides.dependence.of(address.offset)) &
                only(lane_axis)) == 0;
    }
    const auto stride = strides.stride(address, lane_axis);
    const int bytes = accessed_type(symbols, access).scalar_bytes();
    return stride >= 0 && stride <= (access.code == Opcode::load ? 4 * bytes : bytes);
}

Estimate::Cost Estimate::of_access(const Op& access, bool is_in_loop) const {
    const bool loads = access.code == Opcode::load;
    const int width = accessed_type(symbols, access).width;
    double cost = is_dense(access) ? (width > 1 ? 3 : 1) : loads ? gather : scatter;
    if (!varies(access, lane_axis)) return {1, 0, lanes};
    for (int other = 0; other < launch.rank; ++other) {
        const bool may_be_packed = loads && is_in_loop && access.in_bounds && width == 1 &&
                                   !varies(access, other) && !symbols.constant(launch.sizes[other]);
        if (may_be_packed) cost = std::min(cost, 1.5);
    }
    const bool walks_down_columns = inner_axis != lane_axis && varies(access, inner_axis);
    return {cost * width + (walks_down_columns ? 6 : 0), 0, lanes};
}

Estimate::Cost Estimate::of_reduce(const Op& reduce) const {
    const double merge = size_of(reduce.regions.front());
    const auto slot =
        analysis::sources_of(symbols, strides.definitions, address_of(reduce).indices);
    if (slot.opaque.empty() && (slot.axes & only(inner_axis)) == 0)
        return {merge, 0, merge * lanes};
    const double update = merge + 3;
    if ((reduction_of(reductions, reduce).owned & only(lane_axis)) != 0) {
        return {update, 0, update * lanes};
    }
    return {0, (update + 12) * lanes, update * lanes};
}

} // namespace bacon::passes
