#include "passes/schedule/spreading.hh"

#include "analysis/cost.hh"
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "passes/schedule/estimate.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// What eight instances spend on entering vector loops, and on putting one total's lanes together.
constexpr double entering = 8 * 3;
/// What seven of eight trips no longer spend on the loop's own test.
constexpr double guards = 7;
constexpr double folding = 8 * 6;
/// A loop over a whole row of an array is about this much longer than the usual one.
constexpr double longer_rows = 16;
constexpr double fewest_trips = 8;
constexpr int long_loop = 256;
/// A longer trip keeps the processor busy by itself.
constexpr int longest_jammed_trip = 80;

struct Survey {
    const Symbols& symbols;
    const Launch& launch;
    const Reductions& reductions;
    bool ignores_order;
    bool spreads_searches;
    bool joins_nests;
    analysis::Strides instances;

    [[nodiscard]] Spreading of(const Region& region, bool is_nested) const {
        Spreading all;
        const auto include = [&](const Spreading& part, double times) {
            all.loops.insert(all.loops.end(), part.loops.begin(), part.loops.end());
            all.saving += times * part.saving;
        };
        for (const Op& op : region.ops) {
            if (op.code == Opcode::loop) include(of_loop(op, is_nested), 1);
            if (op.code != Opcode::block && op.code != Opcode::branch) continue;
            for (const Region& inner : op.regions)
                include(of(inner, is_nested), op.code == Opcode::branch ? 0.5 : 1);
        }
        return all;
    }

    [[nodiscard]] Spreading of_loop(const Op& loop, bool is_nested) const {
        const double length = analysis::likely_length(symbols, loop);
        Spreading inner = of(loop.regions.front(), true);
        inner.saving *= length;
        const auto trips = analysis::independent_trips(symbols, loop);
        if (!trips || length < fewest_trips || (trips->search && !spreads_searches) ||
            (trips->ordered_step() != nullptr && !ignores_order))
            return inner;
        const Region trip = analysis::one_trip(loop, trips->counting);
        // Lanes beyond a `break` read what the loop never reaches.
        const bool stops = may_stop_early(trip);
        const auto is_unproved = [](const Op& op) { return is_access(op) && !op.in_bounds; };
        if (stops && (is_nested || count_ops(trip, is_unproved) > 0 || !has_own_rows(loop)))
            return inner;

        const analysis::Strides strides(symbols, trip);
        Estimate model(symbols, launch, reductions, strides, 0, 0);
        model.lanes_are_trips = true;
        const Estimate::Cost cost = model.of(trip, true);
        // Lanes that gather gain too little to stake on that.
        const bool gathers =
            count_ops(trip, [&](const Op& op) {
                return is_access(op) && !model.is_dense(op) && !model.is_mostly_dense(op);
            }) > 0;
        if (gathers && !has_computed_ends(trips->counting) && 3 * cost.vector() >= cost.scalar)
            return inner;
        const bool is_row = (!is_nested || (!gathers && trips->totals.empty() && !trips->search)) &&
                            (gathers ? 3 : 2) * cost.vector() < cost.scalar &&
                            !analysis::trip_count(symbols, trips->counting) &&
                            has_computed_ends(trips->counting);
        // Lanes keep a sum from one row of a block to the next.
        const auto goes_on = [&](const analysis::Total& total) {
            return total.combiner == Combiner::add &&
                   !symbols.constant(loop.operands[total.parameter]);
        };
        const bool is_in_block =
            joins_nests && is_nested && !gathers && !trips->search && !trips->totals.empty() &&
            std::ranges::all_of(trips->totals, goes_on) && are_far_apart(loop) &&
            has_computed_ends(trips->counting) && !contains(trip, Opcode::fault);
        const auto known = analysis::trip_count(symbols, trips->counting);
        const double left_over = stops ? 8 : known ? static_cast<double>(*known % 8) : 3.5;
        const std::size_t folds =
            trips->totals.size() + (trips->search ? 2 + trips->search->parameters.size() : 0);
        const double overhead = entering +
                                (is_nested ? 1.5 : 1) * folding * static_cast<double>(folds) +
                                left_over * cost.scalar;
        const double saving =
            length * (cost.scalar + guards - cost.vector()) -
            overhead / (is_row || is_in_block || loop.has(LoopMode::spread) ? longer_rows : 1);
        if (saving <= inner.saving || !model.per_lane_loops.empty()) return inner;
        // No more can be saved than the body's own estimate has for the loop.
        Estimate whole(symbols, launch, reductions, instances, 0, 0);
        const double unseen =
            std::max(length * (cost.scalar + guards) - whole.of_loop(loop).scalar, 0.0);
        const bool is_wide = size_of(trip) <= longest_jammed_trip && folds > 0;
        return {{{&loop, is_wide ? LoopMode::spread_wide : LoopMode::spread, trips->ordered_step(),
                  is_row, known.value_or(long_loop) >= long_loop, gathers}},
                saving - unseen};
    }

    /// If not, lanes of instances do well enough, and need no guess at how soon the loop stops.
    [[nodiscard]] bool has_own_rows(const Op& loop) const {
        return count_ops(loop, [&](const Op& op) {
                   return op.code == Opcode::load && !instances.stride(address_of(op), 0);
               }) > 0;
    }

    /// Whether lanes of instances would have to gather.
    [[nodiscard]] bool are_far_apart(const Op& loop) const {
        const bool is_narrow =
            symbols.integer(launch.sizes[0]).value_or(8) <= analysis::longest_short_axis;
        return count_ops(loop, [&](const Op& op) {
                   if (op.code != Opcode::load) return false;
                   const auto stride =
                       instances.stride(address_of(op), is_narrow ? launch.rank - 1 : 0);
                   return !stride || std::abs(*stride) > analysis::widest_dense_step * op.number;
               }) > 0;
    }

    /// Whether they follow from the instance's place. Ends that are loaded tend to be close.
    [[nodiscard]] bool has_computed_ends(const analysis::CountedLoop& loop) const {
        const Values ends{loop.first, loop.limit};
        return instances.dependence.of(ends) == 0 ||
               analysis::sources_of(symbols, instances.definitions, ends).opaque.empty();
    }

    [[nodiscard]] static bool may_stop_early(const Region& trip) {
        const std::set<Label> inside = analysis::labels_in(trip);
        return count_ops(trip, [&](const Op& op) {
                   return op.code == Opcode::exit && !inside.contains(op.label);
               }) > 0;
    }
};

} // namespace

Spreading find_spreading(const Symbols& symbols, const Launch& launch, const Region& body,
                         const Reductions& reductions, const Context& context, bool ignores_order) {
    if (!context.allows(Optimisation::spread) || !launch.group.empty()) return {};
    return Survey{symbols,
                  launch,
                  reductions,
                  ignores_order,
                  context.allows(Optimisation::search),
                  context.allows(Optimisation::nests),
                  {symbols, body}}
        .of(body, false);
}

} // namespace bacon::passes
