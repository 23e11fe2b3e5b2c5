// Turns `@range [n]` with `$x / width` and `$x % width` into rows of that width, and likewise gives
// `@range [m, n]` a third axis.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "ir/builder.hh"
#include "passes/launch/alternatives.hh"
#include "passes/launch/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;

namespace {

/// Shorter rows would leave most lanes idle, so the range then stays one row.
constexpr int shortest_row = 16;
/// The elements of a shorter one fit a vector, from which lanes can pick.
constexpr int shortest_period = 17;

/// A flat range is cut at any division. Rows are cut only at a remainder, which lanes cannot
/// follow.
const Op* find_division(const Symbols& symbols, const Launch& launch,
                        const Definitions& definitions) {
    const Op* found = nullptr;
    // Blocks share a copy of a target only along an axis that its index follows.
    const analysis::Strides strides(symbols, launch.general.body);
    const auto needs_own_axis = [&](const Op& op) {
        return op.code == Opcode::reduce &&
               std::ranges::any_of(address_of(op).indices,
                                   [&](Value index) { return strides.form(index).has_axes(); });
    };
    if (launch.rank > 2 || !launch.group.empty() ||
        count_ops(launch.general.body, needs_own_axis) > 0)
        return found;
    walk(launch.general.body, [&](const Op& op) {
        if (found != nullptr ||
            (op.code != Opcode::remainder && (op.code != Opcode::divide || launch.rank > 1)))
            return;
        const Op* axis = definitions.of(analysis::before_cast(symbols, definitions, op.operands[0]),
                                        Opcode::axis);
        if (axis != nullptr && axis->number == 0 &&
            symbols.integer(op.operands[1]).value_or(shortest_row) >= shortest_row &&
            analysis::sources_of(symbols, definitions, {op.operands[1]}).is_invariant())
            found = &op;
    });
    return found;
}

} // namespace

std::optional<Alternative> for_long_periods(Symbols& symbols, const Launch& launch, Notes& notes) {
    const Definitions definitions(launch.general.body);
    const Op* division = launch.rank == 2 ? find_division(symbols, launch, definitions) : nullptr;
    if (division == nullptr || division->operands[1] == launch.sizes[0] ||
        symbols.integer(division->operands[1]).value_or(INT_MAX) < shortest_period)
        return std::nullopt;
    Alternative other = copy_of(symbols, launch);
    other.launch.shape = Launch::Shape::long_periods;
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        Substitution on_host;
        const Value period = b.convert(
            analysis::recompute(b, definitions, division->operands[1], on_host), Scalar::i32);
        other.is_better =
            b.both(b.less(b.integer(shortest_period - 1), period), b.less(period, launch.sizes[0]));
    });
    notes.add(division->where, Note::long_periods);
    return other;
}

void unflatten(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    Region& body = launch.general.body;
    if (launch.rank != 1 && launch.shape != Launch::Shape::long_periods) return;
    const Definitions definitions(body);
    const Op* division = find_division(symbols, launch, definitions);
    if (division == nullptr) return;
    context.notes.add(division->where, Note::unflattened);

    Builder b(symbols);
    b.where = launch.where;
    const Value size = launch.sizes[0];
    launch.sizes[2] = launch.sizes[1];
    Substitution on_host;
    std::vector<Op> sizing;
    b.extend(sizing, [&] {
        launch.row_length = analysis::recompute(b, definitions, division->operands[1], on_host);
        const Value length = b.convert(launch.row_length, Scalar::i32);
        const Value fits =
            b.both(b.less(b.integer(shortest_row - 1), length), b.less(length, size));
        launch.sizes[0] = b.select(fits, length, size);
        launch.sizes[1] =
            b.add(b.divide(b.add(size, b.integer(-1)), launch.sizes[0]), b.integer(1));
    });
    const auto opening =
        std::ranges::find_if(host.before, [](const Op& op) { return op.has(Call::grid_open); });
    opening->operands = launch.sizes;
    host.before.insert(opening, sizing.begin(), sizing.end());
    ++launch.rank;

    Substitution uses{{division->operands[1], launch.row_length}};
    Region prologue = b.region([&] {
        const Value position = b.add(b.multiply(b.axis(1), launch.sizes[0]), b.axis(0));
        b.when(b.invert(b.apply(Opcode::in_range, {position, size})),
               [&] { b.exit(launch.general.label); });
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::axis)
                uses[op.result()] = op.number == 0                ? position
                                    : op.number + 1 < launch.rank ? b.axis(2)
                                                                  : b.integer(0);
        });
    });
    substitute(body, uses);
    prepend(body, std::move(prologue));
}

} // namespace bacon::passes
