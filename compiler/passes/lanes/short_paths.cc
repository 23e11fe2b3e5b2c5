// In a loop of two or three bounces, the first starts from values that all lanes share, and the
// last prepares a bounce that never comes. Unrolled, each does only what it needs.
#include "analysis/loops.hh"
#include "passes/lanes/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr std::int64_t most_unrolled_bounces = 4;
constexpr std::int64_t most_ops_in_all_bounces = 800;

/// Whether a loop inside reads a number that differs between lanes only after the first trip.
bool starts_alike(const Symbols& symbols, const Op& loop, const analysis::Dependence& dependence) {
    const Region& trip = loop.regions.front();
    std::set<Value> read;
    walk(trip, [&](const Op& op) {
        if (op.code == Opcode::loop) read.merge(free_values(symbols, op.regions.front()));
    });
    for (std::size_t i = 0; i < loop.operands.size(); ++i) {
        const Value carried = trip.parameters[i];
        if (read.contains(carried) && dependence.of(carried) != 0 &&
            dependence.of(loop.operands[i]) == 0)
            return true;
    }
    return false;
}

} // namespace

bool unroll_short_paths(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop) || contains(function.body, Opcode::per_lane))
        return false;
    const analysis::Dependence dependence(symbols, function.body);
    std::set<Label> chosen;
    std::int64_t size = 0;
    walk(function.body, [&](const Op& op) {
        const auto counting = analysis::counted(symbols, op);
        const auto trips = counting ? analysis::trip_count(symbols, *counting) : std::nullopt;
        if (!trips || *trips > most_unrolled_bounces || !starts_alike(symbols, op, dependence))
            return;
        size += *trips * size_of(op);
        if (size <= most_ops_in_all_bounces) chosen.insert(op.label);
    });
    if (!chosen.empty()) unroll_these(symbols, function, chosen);
    return !chosen.empty();
}

} // namespace bacon::passes
