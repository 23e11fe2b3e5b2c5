//     @range [m, n];     for (k < p) b[k, $y, $x] = f(k, $y, $x);
// becomes
//     @range [p, m, n];  b[$z, $y, $x] = f($z, $y, $x);
// which goes through memory in order, and may have a register tile.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "passes/launch/remapper.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

/// The loop that is all of a body, but for a little that each trip could as well do again.
const Op* whole_loop(const Symbols& symbols, const Region& body) {
    if (body.ops.size() < 2) return nullptr;
    const auto loop = body.ops.end() - 2;
    const std::set<MemoryId> written = written_memories(symbols, body);
    const auto is_cheap = [&](const Op& op) {
        return is_pure(op) ? analysis::cost_of(symbols, op) < analysis::cost_of_a_division
                           : op.code == Opcode::load && !written.contains(op.memory);
    };
    const bool suits = loop->code == Opcode::loop && loop->operands.size() == 1 &&
                       !analysis::is_escaped(*loop) && body.ops.back().code == Opcode::exit &&
                       std::all_of(body.ops.begin(), loop, is_cheap) &&
                       2 * (loop - body.ops.begin()) <= size_of(*loop);
    return suits ? &*loop : nullptr;
}

/// How many of the range's axes come after the counter among the indices of each store.
std::optional<int> axes_within(const Symbols& symbols, const Launch& launch, const Op& loop,
                               Value counter) {
    const analysis::Strides strides(symbols, launch.general.body);
    std::set<std::optional<int>> answers;
    walk(loop, [&](const Op& op) {
        if (!is_write(op)) return;
        const Values indices = address_of(op).indices;
        auto index = indices.rbegin();
        int within = 0;
        for (; index != indices.rend() && within < launch.rank &&
               strides.form(*index).follows(within);
             ++index)
            ++within;
        const bool is_counted = op.code == Opcode::store && index != indices.rend() &&
                                strides.form(*index).terms.contains(counter);
        answers.insert(is_counted ? std::optional(within) : std::nullopt);
    });
    return answers.size() == 1 ? *answers.begin() : std::nullopt;
}

class AxisMaker : public Remapper {
  public:
    AxisMaker(Symbols& symbols, const Launch& launch) : Remapper(symbols, launch) {}

    [[nodiscard]] Function body(const Op& loop, const CountedLoop& counting, int place) {
        return body_of([&] {
            for (int old = 0; old < launch.rank; ++old)
                position[old] = axis(old < place ? old : old + 1);
            std::fill(position.begin() + launch.rank, position.end(), integer(0));
            const std::vector<Op>& ops = launch.general.body.ops;
            splice({ops.begin(), ops.end() - 2});
            replace(counting.counter, add(current(counting.first), axis(place)));
            Region trip{.ops = loop.regions.front().ops};
            trip.ops.erase(trip.ops.begin() + static_cast<long>(counting.guard));
            trip.ops.back() = {.code = Opcode::exit, .label = loop.label};
            run_instance({trip, loop.label});
        });
    }
};

} // namespace

std::optional<Alternative> with_loop_as_axis(Symbols& symbols, const Launch& launch, Notes& notes) {
    if (launch.rank == 3 || !launch.group.empty() || !contains(launch.general.body, Opcode::loop))
        return std::nullopt;
    // After a fault, the loop would skip its later trips.
    auto other = without_checks(symbols, launch);
    if (!other) return std::nullopt;
    const Launch source = other->launch;
    const Op* loop = whole_loop(symbols, source.general.body);
    const auto trips = loop != nullptr ? analysis::independent_trips(symbols, *loop) : std::nullopt;
    if (!trips) return std::nullopt;
    const CountedLoop& counting = trips->counting;
    const Definitions definitions(source.general.body);
    const auto place = axes_within(symbols, source, *loop, counting.counter);
    // Lanes can run along the innermost of loops as it is.
    if (!place || (place == 0 && !contains(loop->regions.front(), Opcode::loop)) ||
        !analysis::counts_up_plainly(symbols, *loop, counting) ||
        counting.test == CountedLoop::Test::until ||
        count_ops(*loop, [&](const Op& op) { return exits_to(op, loop->label); }) != 1 ||
        !analysis::sources_of(symbols, definitions, {counting.first, counting.limit})
             .is_invariant())
        return std::nullopt;

    other->launch.general = AxisMaker(symbols, source).body(*loop, counting, *place);
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other->choice, [&] {
        Substitution known;
        const Value first = analysis::recompute(b, definitions, counting.first, known);
        const Value limit = analysis::recompute(b, definitions, counting.limit, known);
        const Value length = b.add(b.subtract(limit, first),
                                   b.integer(counting.test == CountedLoop::Test::up_to ? 1 : 0));
        const Value is_plain =
            b.both(b.apply(Opcode::in_range, {first, b.maximum(limit, b.integer(0))}),
                   b.less(limit, b.integer(INT_MAX)));
        other->is_better = b.both(other->is_better, is_plain);
        Values& sizes = other->launch.sizes;
        sizes.pop_back();
        sizes.insert(sizes.begin() + *place, length);
    });
    ++other->launch.rank;
    notes.add(loop->where, Note::loop_as_axis);
    return other;
}

} // namespace bacon::passes
