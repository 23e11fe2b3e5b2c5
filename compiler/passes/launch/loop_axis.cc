//     @range [m, n];     for (k < p) b[k, $y, $x] = f(k, $y, $x);
// becomes
//     @range [p, m, n];  b[$z, $y, $x] = f($z, $y, $x);
// which goes through memory in order, and may have a register tile.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/pictures.hh"
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "passes/launch/remapper.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

/// In bytes. A row of a constant length up to this would not fill a vector.
constexpr int longest_digest = 32;

/// The loop that is all of a body, but for a little that each trip could as well do again.
const Op* whole_loop(const Symbols& symbols, const Region& body, bool may_have_long_start) {
    const Op* loop = analysis::last_loop(body);
    if (loop == nullptr) return nullptr;
    const std::set<MemoryId> written = written_memories(symbols, body);
    const auto is_cheap = [&](const Op& op) {
        return is_pure(op) ? analysis::cost_of(symbols, op) < analysis::cost_of_a_division
                           : op.code == Opcode::load && !written.contains(op.memory);
    };
    const bool suits = loop->operands.size() == 1 && !analysis::is_escaped(*loop) &&
                       body.ops.back().code == Opcode::exit &&
                       std::all_of(body.ops.data(), loop, is_cheap) &&
                       (may_have_long_start || 2 * (loop - body.ops.data()) <= size_of(*loop));
    return suits ? loop : nullptr;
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
            replace(counting.counter, add(current(counting.first),
                                          convert(axis(place), type(counting.counter).scalar)));
            Region trip{.ops = loop.regions.front().ops};
            trip.ops.erase(trip.ops.begin() + static_cast<long>(counting.guard));
            trip.ops.back() = {.code = Opcode::exit, .label = loop.label};
            run_instance({trip, loop.label});
        });
    }
};

/// Lanes of instances can fill a register with bytes, and those along a loop cannot.
bool fills_a_row_of_bytes(const Symbols& symbols, const Launch& launch, const Op& loop) {
    const auto counting = analysis::counted(symbols, loop);
    if (launch.rank != 1 || !counting || contains(loop.regions.front(), Opcode::loop) ||
        analysis::trip_count(symbols, *counting).value_or(longest_digest + 1) <= longest_digest)
        return false;
    const auto stores_bytes = [&](const Op& op) {
        return op.code == Opcode::store && analysis::moves_narrow_lanes(symbols, op);
    };
    return count_ops(loop, is_write) == count_ops(loop, stores_bytes);
}

/// The loop's length, as an `int`, or null if the host cannot tell. Has the alternative run only
/// where that is right.
Value length_on_host(Builder& b, const Op& loop, const CountedLoop& counting, Alternative& other) {
    const Definitions definitions(other.launch.general.body);
    const auto on_host = [&](Value value) {
        if (!analysis::sources_of(b.symbols, definitions, {value}).is_invariant()) return Value{};
        Substitution known;
        const Value wide =
            b.convert(analysis::recompute(b, definitions, value, known), Scalar::i64);
        other.is_better = b.both(
            other.is_better, b.apply(Opcode::in_range, {wide, b.integer(INT_MAX, Scalar::i64)}));
        return b.convert(wide, Scalar::i32);
    };
    if (const Value way = analysis::pointers_way(b.symbols, definitions, loop, counting))
        return on_host(way);
    const Value first = on_host(counting.first);
    const Value limit = on_host(counting.limit);
    if (!first || !limit) return {};
    other.is_better = b.both(other.is_better, b.less(first, limit));
    return b.add(b.subtract(limit, first),
                 b.integer(counting.test == CountedLoop::Test::up_to ? 1 : 0));
}

std::optional<Alternative> as_axis(Symbols& symbols, const Launch& launch, bool is_over_channels) {
    // Cheaply, since proving the checks is not.
    const Op* last = analysis::last_loop(launch.general.body);
    if (launch.rank == 3 || !launch.group.empty() || last == nullptr ||
        !contains(*last, Opcode::store))
        return std::nullopt;
    const bool is_row_of_bytes = fills_a_row_of_bytes(symbols, launch, *last);
    Launch plain = launch;
    if (is_row_of_bytes && replace_inductions(symbols, plain.general)) {
        fold(symbols, plain.general);
        hoist(symbols, plain.general);
    }
    // After a fault, the loop would skip its later trips.
    auto other = without_checks(symbols, plain);
    if (!other) return std::nullopt;
    const Launch source = other->launch;
    const Op* loop = whole_loop(symbols, source.general.body, is_over_channels || is_row_of_bytes);
    const auto trips = loop != nullptr ? analysis::independent_trips(symbols, *loop) : std::nullopt;
    if (!trips) return std::nullopt;
    const CountedLoop& counting = trips->counting;
    auto place = axes_within(symbols, source, *loop, counting.counter);
    if (is_row_of_bytes) place = place.value_or(0);
    // Lanes can run along the innermost of loops as it is.
    if (!place || counting.step != 1 ||
        (place == 0 && !is_over_channels && !is_row_of_bytes &&
         !contains(loop->regions.front(), Opcode::loop)) ||
        analysis::only_way_out(*loop, counting) == nullptr)
        return std::nullopt;

    Builder b(symbols);
    b.where = launch.where;
    Value length;
    b.extend(other->choice, [&] { length = length_on_host(b, *loop, counting, *other); });
    if (!length) return std::nullopt;
    other->launch.general = AxisMaker(symbols, source).body(*loop, counting, *place);
    Values& sizes = other->launch.sizes;
    sizes.pop_back();
    sizes.insert(sizes.begin() + *place, length);
    ++other->launch.rank;
    return other;
}

} // namespace

std::optional<Alternative> with_loop_as_axis(Symbols& symbols, const Launch& launch, Notes& notes) {
    auto other = as_axis(symbols, launch, false);
    if (other) notes.add(analysis::last_loop(launch.general.body)->where, Note::loop_as_axis);
    return other;
}

std::optional<Alternative> with_channels_as_axis(Symbols& symbols, const Launch& launch,
                                                 Notes& notes) {
    const Op* loop =
        launch.rank == 2 ? analysis::loop_over_channels(symbols, launch.general.body) : nullptr;
    if (loop == nullptr) return std::nullopt;
    Value count = analysis::counted(symbols, *loop)->limit;
    const Definitions definitions(launch.general.body);
    auto other = definitions.has(count) ? std::nullopt : as_axis(symbols, launch, true);
    if (!other) return std::nullopt;
    std::set<Value> counts{count};
    walk(*loop, [&](const Op& op) {
        if (is_access(op) && op.rank == 3) counts.insert(address_of(op).extents.back());
    });
    for (const Value one : counts) count = symbols.constant(one) ? one : count;
    for (const Value one : counts) {
        if (one == count) continue;
        if (symbols.constant(one) || definitions.has(one)) return std::nullopt;
        require_value(symbols, *other, one, count);
    }
    other->launch.sizes[0] = count;
    other->launch.shape = Launch::Shape::known_values;
    notes.add(loop->where, Note::channels_as_axis);
    return other;
}

} // namespace bacon::passes
