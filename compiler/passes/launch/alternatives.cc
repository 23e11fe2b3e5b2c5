#include "passes/launch/alternatives.hh"

#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;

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
/// With fewer, even scalars are faster than a vector for each row.
constexpr int fewest_columns_in_lanes = 7;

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

void use_known_values(Symbols& symbols, Launch& launch) {
    launch.shape = Launch::Shape::known_values;
    substitute(launch.general.body, launch.known);
    do {
        fold(symbols, launch.general);
        hoist(symbols, launch.general);
    } while (unroll(symbols, launch.general));
}

std::optional<Alternative> for_short_loops(Symbols& symbols, const Launch& launch,
                                           const std::vector<Location>& loops, Notes& notes) {
    const Definitions definitions(launch.general.body);
    std::vector<analysis::CountedLoop> countings;
    bool has_fixed_length = false;
    walk(launch.general.body, [&](const Op& op) {
        if (op.code != Opcode::loop || std::ranges::count(loops, op.where) == 0) return;
        const auto counting = analysis::counted(symbols, op);
        has_fixed_length |=
            !counting || analysis::trip_count(symbols, *counting) ||
            !analysis::sources_of(symbols, definitions, {counting->first, counting->limit})
                 .is_invariant();
        if (counting) countings.push_back(*counting);
    });
    if (countings.empty() || has_fixed_length) return std::nullopt;

    Alternative other = copy_of(symbols, launch);
    other.without = Optimisation::spread;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        Substitution known;
        const auto on_host = [&](Value end) {
            return b.convert(analysis::recompute(b, definitions, end, known), Scalar::i64);
        };
        other.is_better = b.boolean(true);
        for (const analysis::CountedLoop& loop : countings) {
            const Value first = on_host(loop.first);
            const Value limit = on_host(loop.limit);
            const Value trips = loop.step > 0 ? b.subtract(limit, first) : b.subtract(first, limit);
            other.is_better =
                b.both(other.is_better, b.less(trips, b.integer(fewest_spread_trips, Scalar::i64)));
        }
    });
    notes.add(loops.front(), Note::short_loops);
    return other;
}

std::optional<Alternative> for_unjoined_channels(Symbols& symbols, const Launch& launch,
                                                 const Launch& joined) {
    if (symbols.integer(launch.sizes[0]).value_or(INT_MAX) > analysis::longest_short_axis ||
        joined.row_extents == std::set{launch.sizes[0]})
        return std::nullopt;
    Alternative other = copy_of(symbols, launch);
    other.without = Optimisation::join;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] { other.is_better = b.invert(rows_adjoin(b, joined)); });
    return other;
}

std::optional<Alternative> for_few_instances(Symbols& symbols, const Launch& launch, Location loop,
                                             analysis::Axes tiled, Notes& notes) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::few_instances;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        other.is_better =
            b.less(count_instances(b, launch), b.real(fewest_tiled_instances, Scalar::f64));
        for (int axis = 0; axis < launch.rank; ++axis) {
            if ((tiled & analysis::only(axis)) != 0)
                other.is_better = b.either(
                    other.is_better, b.less(launch.sizes[axis], b.integer(shortest_tiled_axis)));
        }
    });
    if (symbols.integer(other.is_better) == 0) return std::nullopt;
    notes.add(loop, Note::few_instances);
    return other;
}

Alternative for_narrow_tables(Symbols& symbols, const Launch& launch, int axis) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::known_values;
    other.without = Optimisation::sweep;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        const Value beyond = b.subtract(launch.sizes[axis], b.integer(fewest_tiled_instances));
        other.is_better = b.apply(Opcode::in_range,
                                  {beyond, b.integer(shortest_swept_row - fewest_tiled_instances)});
    });
    return other;
}

Alternative for_a_handful(Symbols& symbols, const Launch& launch, Location loop, Notes& notes) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::few_instances;
    other.without = Optimisation::vectorise;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice,
             [&] { other.is_better = b.less(launch.sizes[0], b.integer(shortest_unjoined_row)); });
    notes.add(loop, Note::handful);
    return other;
}

Alternative for_short_rows(Symbols& symbols, const Launch& launch, Notes& notes) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::short_rows;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice,
             [&] { other.is_better = b.less(launch.sizes[0], b.integer(shortest_unjoined_row)); });
    notes.add(launch.where, Note::short_rows);
    return other;
}

Alternative for_few_columns(Symbols& symbols, const Launch& launch, Notes& notes) {
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::few_columns;
    other.without = Optimisation::jam;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        other.is_better = b.both(b.less(launch.sizes[0], b.integer(fewest_columns_in_lanes)),
                                 b.less(launch.sizes[0], launch.sizes[1]));
    });
    notes.add(launch.where, Note::few_columns);
    return other;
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
