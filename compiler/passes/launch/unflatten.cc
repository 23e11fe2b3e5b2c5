// Turns `@range [n]` with `$x / width` and `$x % width` into rows of that width.
#include "analysis/slice.hh"
#include "ir/builder.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Shorter rows would leave most lanes idle, so the range then stays one row.
constexpr int shortest_row = 8;

const Op* find_division(const Symbols& symbols, const Region& body,
                        const Definitions& definitions) {
    const Op* found = nullptr;
    walk(body, [&](const Op& op) {
        const bool divides = op.code == Opcode::divide || op.code == Opcode::remainder;
        if (found == nullptr && divides &&
            definitions.of(op.operands[0], Opcode::axis) != nullptr &&
            symbols.integer(op.operands[1]).value_or(shortest_row) >= shortest_row &&
            analysis::sources_of(symbols, definitions, {op.operands[1]}).is_invariant())
            found = &op;
    });
    return found;
}

} // namespace

void unflatten(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    Region& body = launch.general.body;
    const auto needs_own_axis = [](const Op& op) {
        return op.code == Opcode::reduce && op.rank > 0;
    };
    if (launch.rank != 1 || !launch.group.empty() || count_ops(body, needs_own_axis) > 0) return;
    const Definitions definitions(body);
    const Op* division = find_division(symbols, body, definitions);
    if (division == nullptr) return;
    context.notes.add(division->where, Note::unflattened);

    Builder b(symbols);
    b.where = launch.where;
    const Value size = launch.sizes[0];
    Substitution on_host;
    std::vector<Op> sizing;
    b.extend(sizing, [&] {
        launch.row_length = analysis::recompute(b, definitions, division->operands[1], on_host);
        const Value fits = b.both(b.less(b.integer(shortest_row - 1), launch.row_length),
                                  b.less(launch.row_length, size));
        launch.sizes[0] = b.select(fits, launch.row_length, size);
        launch.sizes[1] =
            b.add(b.divide(b.add(size, b.integer(-1)), launch.sizes[0]), b.integer(1));
    });
    const auto opening =
        std::ranges::find_if(host.before, [](const Op& op) { return op.has(Call::grid_open); });
    opening->operands = launch.sizes;
    host.before.insert(opening, sizing.begin(), sizing.end());
    launch.rank = 2;

    Substitution uses{{division->operands[1], launch.row_length}};
    Region prologue = b.region([&] {
        const Value position = b.add(b.multiply(b.axis(1), launch.sizes[0]), b.axis(0));
        b.when(b.invert(b.apply(Opcode::in_range, {position, size})),
               [&] { b.exit(launch.general.label); });
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::axis)
                uses[op.result()] = op.number == 0 ? position : b.integer(0);
        });
    });
    substitute(body, uses);
    prepend(body, std::move(prologue));
}

} // namespace bacon::passes
