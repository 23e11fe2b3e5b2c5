#include "passes/launch/alternatives.hh"

#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using Shape = Launch::Shape;

namespace {

/// Below this, a loop's lanes spend more on being put together than on its trips.
constexpr int fewest_spread_trips = 16;
/// Fewer cannot give each of two cores a wide tile.
constexpr int fewest_tiled_instances = 128;
/// Along a shorter one, too few instances share the work of packing an operand.
constexpr int shortest_tiled_axis = 24;
/// A shorter row leaves most of a vector empty.
constexpr int shortest_unjoined_row = 16;
/// Down the columns of shorter ones, fetching ahead is enough.
constexpr int shortest_swept_row = 2048;
/// A processor fetches ahead along fewer rows than this at once.
constexpr int fewest_swept_rows = 16;
/// Rows of a multiple of this length share few sets of the cache.
constexpr int crowding_row = 256;
/// With more elements in such rows, turns pay at any width.
constexpr int largest_unswept_table = 1 << 22;
/// A matrix with a shorter side stays in the nearest caches, and a copy of all batches would not.
constexpr int smallest_packed_batch = 224;
/// With fewer to a row, the border costs more than testing each tile's ends on each trip.
constexpr int windows_in_a_row = 8;
/// A row of a few such windows has no tile that is away from its edges.
constexpr int longest_short_window = 64;
/// With fewer, even scalars are faster than a vector for each row.
constexpr int fewest_columns_in_lanes = 7;

/// The launch as it is, for where the host's `test` passes.
template <class Test>
Alternative copy_for(Symbols& symbols, const Launch& launch, Shape shape,
                     std::optional<Optimisation> without, const Test& test) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = shape;
    other.without = without;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] { other.is_better = test(b); });
    return other;
}

/// The most trips of the loops that are written at these places. Null unless each number depends on
/// the call, and on nothing else.
Value trips_on_host(Builder& b, const Region& body, const std::vector<Location>& places) {
    const Definitions definitions(body);
    Value most;
    bool is_known = true;
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::loop || std::ranges::count(places, op.where) == 0) return;
        const auto loop = analysis::counted(b.symbols, op);
        is_known &=
            loop && !analysis::trip_count(b.symbols, *loop) &&
            analysis::sources_of(b.symbols, definitions, {loop->first, loop->limit}).is_invariant();
        if (!is_known) return;
        Substitution known;
        const auto on_host = [&](Value end) {
            return b.convert(analysis::recompute(b, definitions, end, known), Scalar::i64);
        };
        const Value first = on_host(loop->first);
        const Value limit = on_host(loop->limit);
        const Value trips = loop->step > 0 ? b.subtract(limit, first) : b.subtract(first, limit);
        most = most ? b.maximum(most, trips) : trips;
    });
    return is_known ? most : Value{};
}

/// The body's only loop, if it tests, clamps or wraps the sum of its counter and $col.
const Op* loop_over_a_window(const Symbols& symbols, const Region& body) {
    const auto is_loop = [](const Op& op) { return op.code == Opcode::loop; };
    const auto loop = std::ranges::find_if(body.ops, is_loop);
    if (loop == body.ops.end() || count_ops(body, is_loop) > 1) return nullptr;
    const auto counting = analysis::counted(symbols, *loop);
    const analysis::Strides strides(symbols, body);
    const auto slides = [&](Value value) {
        const analysis::Linear& form = strides.form(value);
        return std::abs(form.axes[0]) == 1 && form.terms.contains(counting->counter);
    };
    const auto meets_an_edge = [&](const Op& op) {
        return (is_comparison(op.code) || op.code == Opcode::remainder ||
                op.code == Opcode::minimum || op.code == Opcode::maximum) &&
               std::ranges::any_of(op.operands, slides);
    };
    return counting && count_ops(*loop, meets_an_edge) > 0 ? &*loop : nullptr;
}

Value has_short_rows(Builder& b, const Launch& launch) {
    return b.less(launch.sizes[0], b.integer(shortest_unjoined_row));
}

} // namespace

Alternative copy_of(Symbols& symbols, const Launch& launch) {
    Alternative copy{launch};
    copy.launch.general = {clone(symbols, launch.general.body), symbols.new_label()};
    retarget(copy.launch.general.body, launch.general.label, copy.launch.general.label);
    return copy;
}

void require_value(Symbols& symbols, Alternative& other, Value given, Value wanted) {
    Builder b(symbols);
    b.where = other.launch.where;
    b.extend(other.choice,
             [&] { other.is_better = b.both(other.is_better, b.equal(given, wanted)); });
    other.launch.known[given] = wanted;
}

std::optional<Alternative> for_short_loops(Symbols& symbols, const Launch& launch,
                                           const std::vector<Location>& loops, Notes& notes) {
    if (loops.empty()) return std::nullopt;
    Alternative other =
        copy_for(symbols, launch, launch.shape, Optimisation::spread, [&](Builder& b) {
            const Value trips = trips_on_host(b, launch.general.body, loops);
            return trips ? b.less(trips, b.integer(fewest_spread_trips, Scalar::i64)) : Value{};
        });
    if (!other.is_better) return std::nullopt;
    notes.add(loops.front(), Note::short_loops);
    return other;
}

std::optional<Alternative> for_unjoined_channels(Symbols& symbols, const Launch& launch,
                                                 const Launch& joined) {
    if (symbols.integer(launch.sizes[0]).value_or(INT_MAX) > analysis::longest_short_axis ||
        joined.row_extents == std::set{launch.sizes[0]})
        return std::nullopt;
    return copy_for(symbols, launch, launch.shape, Optimisation::join,
                    [&](Builder& b) { return b.invert(rows_adjoin(b, joined)); });
}

std::optional<Alternative> for_few_instances(Symbols& symbols, const Launch& launch, Location loop,
                                             analysis::Axes tiled, Notes& notes) {
    Alternative other = copy_for(symbols, launch, Shape::few_instances, {}, [&](Builder& b) {
        Value are_few =
            b.less(count_instances(b, launch), b.real(fewest_tiled_instances, Scalar::f64));
        for (int axis = 0; axis < launch.rank; ++axis) {
            if ((tiled & analysis::only(axis)) != 0)
                are_few =
                    b.either(are_few, b.less(launch.sizes[axis], b.integer(shortest_tiled_axis)));
        }
        return are_few;
    });
    if (symbols.integer(other.is_better) == 0) return std::nullopt;
    notes.add(loop, Note::few_instances);
    return other;
}

std::optional<Alternative> for_long_windows(Symbols& symbols, const Launch& launch, Notes& notes) {
    const Op* loop = loop_over_a_window(symbols, launch.general.body);
    if (loop == nullptr) return std::nullopt;
    Alternative other =
        copy_for(symbols, launch, Shape::long_window, Optimisation::interior, [&](Builder& b) {
            const Value trips = trips_on_host(b, launch.general.body, {loop->where});
            const Value share = b.divide(launch.sizes[0], b.integer(windows_in_a_row));
            const Value most = b.maximum(share, b.integer(longest_short_window));
            return trips ? b.less(b.convert(most, Scalar::i64), trips) : Value{};
        });
    if (!other.is_better) return std::nullopt;
    notes.add(loop->where, Note::long_window);
    return other;
}

Alternative for_narrow_tables(Symbols& symbols, const Launch& launch, int axis, Location loop) {
    return copy_for(symbols, launch, Shape::narrow_table, Optimisation::sweep, [&](Builder& b) {
        const Value rows = trips_on_host(b, launch.general.body, {loop});
        if (!rows) return b.boolean(false);
        const Value elements = b.multiply(rows, b.convert(launch.sizes[axis], Scalar::i64));
        const Value beyond = b.subtract(launch.sizes[axis], b.integer(fewest_tiled_instances));
        const Value is_narrow = b.apply(
            Opcode::in_range, {beyond, b.integer(shortest_swept_row - fewest_tiled_instances)});
        const Value is_small = b.less(elements, b.integer(largest_unswept_table, Scalar::i64));
        const Value is_uneven =
            b.less(b.integer(0), b.both(launch.sizes[axis], b.integer(crowding_row - 1)));
        return b.either(b.both(is_narrow, b.either(is_small, is_uneven)),
                        b.less(rows, b.integer(fewest_swept_rows, Scalar::i64)));
    });
}

Alternative for_small_batches(Symbols& symbols, const Launch& launch, int axis, Location loop) {
    return copy_for(symbols, launch, Shape::small_batches, Optimisation::pack, [&](Builder& b) {
        const Value trips = trips_on_host(b, launch.general.body, {loop});
        if (!trips) return b.boolean(false);
        const Value side = b.maximum(trips, b.convert(launch.sizes[axis], Scalar::i64));
        return b.less(side, b.integer(smallest_packed_batch, Scalar::i64));
    });
}

Alternative for_a_handful(Symbols& symbols, const Launch& launch, Location loop, Notes& notes) {
    notes.add(loop, Note::handful);
    return copy_for(symbols, launch, Shape::few_instances, Optimisation::vectorise,
                    [&](Builder& b) { return has_short_rows(b, launch); });
}

Alternative for_short_rows(Symbols& symbols, const Launch& launch, Notes& notes) {
    notes.add(launch.where, Note::short_rows);
    return copy_for(symbols, launch, Shape::short_rows, {},
                    [&](Builder& b) { return has_short_rows(b, launch); });
}

Alternative for_few_columns(Symbols& symbols, const Launch& launch, Notes& notes) {
    notes.add(launch.where, Note::few_columns);
    return copy_for(symbols, launch, Shape::few_columns, Optimisation::jam, [&](Builder& b) {
        return b.both(b.less(launch.sizes[0], b.integer(fewest_columns_in_lanes)),
                      b.less(launch.sizes[0], launch.sizes[1]));
    });
}

Label enclose(Symbols& symbols, Launch& launch, int number, Function& host) {
    const Label label = symbols.new_label();
    const std::vector<Op*> markers = launches_of(host);
    Op& marker = **std::ranges::find_if(markers, [&](Op* op) { return launch.is_at(*op); });
    marker.number = launch.number = number;
    const Op use{.code = Opcode::runtime,
                 .operands = {symbols.value_of(Constant::of_integer(Scalar::i32, number))},
                 .attribute = Call::grid_use,
                 .where = launch.where};
    Region own{.ops = {use, marker, {.code = Opcode::exit, .label = label}}};
    marker = {.code = Opcode::block, .regions = {std::move(own)}, .label = label};
    return label;
}

Host offer(Symbols& symbols, const Alternative& alternative, const Host& original, Label block) {
    const Launch& launch = alternative.launch;
    Builder b(symbols);
    b.where = launch.where;
    Region code{.ops = alternative.choice};
    b.extend(code.ops, [&] {
        b.when(alternative.is_better, [&] {
            b.append({.code = Opcode::launch, .rank = launch.rank, .number = launch.number});
            b.exit(block);
        });
    });
    Op* place = nullptr;
    walk(original.function.body, [&](Op& op) {
        if (op.code == Opcode::block && op.label == block) place = &op;
    });
    prepend(place->regions.front(), std::move(code));

    Host host{original.function, clone(symbols, Region{.ops = original.before}).ops};
    std::ranges::find_if(host.before, [](const Op& op) {
        return op.has(Call::grid_open);
    })->operands = launch.sizes;
    return host;
}

} // namespace bacon::passes
