#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// In ops. A second body of this size costs little to compile, and may run in larger tiles.
constexpr int small_body = 300;
constexpr double least_saving = 0.02;
constexpr double usual_trips = 16;
/// Without a proof, lanes that are inactive have to be kept from making an access.
constexpr double unproved_access = 6;
constexpr double branch = 3;

double time_of(const Symbols& symbols, const Region& region) {
    double time = 0;
    if (region.ops.back().code == Opcode::fault) return time;
    for (const Op& op : region.ops) {
        if (is_pure(op)) time += analysis::cost_of(symbols, op);
        if (is_access(op)) time += op.in_bounds ? 1 : unproved_access;
        if (op.code == Opcode::branch) time += branch;
        double times = 1;
        if (op.code == Opcode::loop) {
            const auto loop = analysis::counted(symbols, op);
            const auto trips = loop ? analysis::trip_count(symbols, *loop) : std::nullopt;
            times = trips ? static_cast<double>(*trips) : usual_trips;
        }
        for (const Region& inner : op.regions) time += times * time_of(symbols, inner);
    }
    return time;
}

} // namespace

bool is_worth_two_bodies(const Symbols& symbols, const Launch& launch) {
    return size_of(launch.fast->body) <= small_body ||
           time_of(symbols, launch.fast->body) <
               (1 - least_saving) * time_of(symbols, launch.general.body);
}

} // namespace bacon::passes
