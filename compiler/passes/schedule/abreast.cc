// Where lanes run along loops, a few instances may go through them together. They then share each
// loop's own work and what it loads for all, and one's total is folded while another's is.
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "passes/schedule/chooser.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int instances_abreast = 4;
constexpr int largest_body_abreast = 120;
/// For each instance. More would not fit AVX2's registers.
constexpr std::size_t most_totals = 3;

} // namespace

bool Chooser::can_run_abreast() const {
    const analysis::Axes along = analysis::only(schedule.inner_axis);
    bool has_totals = false;
    // Otherwise, the trips of several instances could not be told apart.
    const auto stores_by_counter = [&](const Op& loop, const analysis::CountedLoop& counting) {
        return count_ops(loop, [&](const Op& op) {
                   return op.code == Opcode::store &&
                          (op.rank == 0 ||
                           (strides.dependence.of(op.operands[op.rank]) & along) != 0 ||
                           !strides.form(op.operands[op.rank]).terms.contains(counting.counter));
               }) == 0;
    };
    const auto stands_in_the_way = [&](const Op& op) {
        if (op.code == Opcode::loop && schedule.loops.contains(op.label)) {
            const auto trips = analysis::independent_trips(symbols, op);
            has_totals |= !trips->totals.empty();
            if (trips->search || trips->totals.size() > most_totals ||
                !stores_by_counter(op, trips->counting))
                return true;
        }
        if (op.code == Opcode::reduce)
            return (strides.dependence.of(address_of(op).indices) & along) != 0 ||
                   !reduction_of(reductions, op).plain.has_plain_operators();
        if (is_construct(op)) {
            const auto side = analysis::leaving_side(op);
            const bool is_check = side && op.regions[*side].ops.back().code == Opcode::fault;
            return !is_check && (strides.dependence.divergence(op.label) & along) != 0;
        }
        return kind_of(op.code) == OpKind::effect || op.code == Opcode::atomic ||
               op.code == Opcode::push;
    };
    return launch.fast && launch.versions.empty() && size_of(body) <= largest_body_abreast &&
           count_ops(body, stands_in_the_way) == 0 && has_totals &&
           (!contains(body, Opcode::fault) ||
            (context.allows(Optimisation::abandon) && can_be_repeated()));
}

void Chooser::choose_abreast() {
    if (!context.allows(Optimisation::abreast) || !can_run_abreast()) return;
    schedule.runs_abreast = true;
    schedule.abandons_on_fault = contains(body, Opcode::fault);
    schedule.lane_axis = schedule.inner_axis;
    for (std::size_t variant = 1; variant < variant_lanes.size(); ++variant) {
        schedule.tiles[variant][schedule.lane_axis] = instances_abreast;
        schedule.thin_tiles[variant] = Tile{1, 1, 1};
    }
    // Those that are left over must add up their terms in the same order. Where the length is the
    // same for all, a loop that is long enough to be wide has none abreast.
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::loop || !schedule.loops.contains(op.label)) return;
        const analysis::CountedLoop loop = *analysis::counted(symbols, op);
        if (analysis::sources_of(symbols, strides.definitions, {loop.first, loop.limit})
                .is_invariant())
            schedule.ends_abreast.emplace_back(loop.first, loop.limit);
        else
            schedule.loops[op.label] = LoopMode::spread;
    });
    context.notes.add(launch.where, Note::abreast, std::to_string(instances_abreast));
}

} // namespace bacon::passes
