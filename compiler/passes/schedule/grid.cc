#include "analysis/slice.hh"
#include "passes/launch/private_arrays.hh"
#include "passes/schedule/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void reserve_arrays(Builder& builder, const Launch& launch, Value has_two_bodies) {
    const auto bytes_in = [&](Space space) {
        return declared_bytes(builder, launch.general.body, space, Scalar::f64);
    };
    const Value one_body = bytes_in(Space::variable);
    const Value copies = builder.real(1 + launch.fast_copies, Scalar::f64);
    const Value own = builder.select(has_two_bodies, builder.multiply(one_body, copies), one_body);
    builder.call(Call::grid_reserve, {builder.convert(own, Scalar::i64),
                                      builder.convert(bytes_in(Space::local), Scalar::i64)});
}

SizedOperand sized(Builder& builder, const Definitions& definitions, const Operand& operand) {
    const auto on_host = [&](Value value) {
        Substitution known;
        return builder.convert(analysis::recompute(builder, definitions, value, known),
                               Scalar::i32);
    };
    const Value start = on_host(operand.first);
    const Value trips = builder.add(builder.subtract(on_host(operand.limit), start),
                                    builder.integer(operand.includes_limit ? 1 : 0));
    return {operand, start, builder.maximum(trips, builder.integer(0))};
}

Cut ask_for_cut(Builder& builder, int axis) {
    static const std::array<std::string, 3> short_names{"col", "row", "dep"};
    const auto ask = [&](Call call, const char* name) {
        const Value value = builder.call(call, {builder.integer(axis)}, Scalar::i32);
        builder.symbols.names[value] = short_names[axis] + "_" + name;
        return value;
    };
    return {ask(Call::grid_anchor, "anchor"), ask(Call::grid_block, "block"),
            ask(Call::grid_blocks, "blocks"), ask(Call::grid_low, "low"),
            ask(Call::grid_high, "high")};
}

/// Only at run time can a matrix in a flat array be told from a sliding window.
void limit_panels(Builder& builder, const SizedOperand& operand, const Op& load) {
    Value elements = builder.integer(1, Scalar::i64);
    for (const Value extent : address_of(load).extents)
        elements = builder.multiply(elements, builder.convert(extent, Scalar::i64));
    const analysis::Axes axes =
        analysis::only(operand.axis) | analysis::only(operand.batch_axis.value_or(operand.axis));
    builder.call(Call::grid_limit_panels, {builder.integer(axes), operand.trips, elements});
}

void allocate_panels(Builder& builder, const Grid& grid, SizedOperand& operand, const Op& load) {
    const Type type = builder.type(operand.packed);
    operand.panels =
        builder.symbols.add({.name = builder.symbols.memory(load.memory).name + " (packed)",
                             .space = Space::global,
                             .element_bytes = type.scalar_bytes(),
                             .rank = 3,
                             .where = load.where});
    Value batches = builder.integer(1);
    if (operand.batch_axis) {
        batches = builder.subtract(grid.cuts[*operand.batch_axis].high,
                                   grid.cuts[*operand.batch_axis].low);
    }
    const Value width =
        builder.call(Call::grid_packed_width, {builder.integer(operand.axis)}, Scalar::i64);
    builder.append({.code = Opcode::declare,
                    .operands = {batches, width, operand.trips},
                    .memory = operand.panels,
                    .skips_zeroing = true});
}

} // namespace

void add_roles(const Grid& grid, std::map<Value, Role>& roles) {
    using enum Role::Kind;
    roles[grid.shuffle] = {shuffle};
    roles[grid.joins_rows] = {joins_rows};
    for (int axis = 0; const Cut& cut : grid.cuts) {
        roles[cut.anchor] = {anchor, axis};
        roles[cut.block] = {block, axis};
        roles[cut.blocks] = {blocks, axis};
        roles[cut.low] = {low, axis};
        roles[cut.high] = {high, axis++};
    }
}

Grid cut_range(Symbols& symbols, const Launch& launch, const Schedule& schedule, Host& host) {
    Grid grid{.is_packing = symbols.new_value(Scalar::boolean)};
    symbols.names[grid.is_packing] = "is_packing";
    Builder builder(symbols);
    builder.where = launch.where;
    builder.extend(host.before, [&] {
        const Definitions definitions(launch.fast_or_general().body);
        for (const Operand& operand : schedule.operands)
            grid.operands.push_back(sized(builder, definitions, operand));
        const Value has_two_bodies = can_hold_two_bodies(builder, launch, Scalar::f64);
        reserve_arrays(builder, launch, has_two_bodies);
        for (const SizedOperand& operand : grid.operands) {
            if (operand.is_packed) limit_panels(builder, operand, *definitions.of(operand.value));
        }
        if (schedule.joins_rows) {
            grid.joins_rows =
                builder.call(Call::grid_join_rows, {rows_adjoin(builder, launch)}, Scalar::boolean);
            symbols.names[grid.joins_rows] = "joins_rows";
        }
        builder.call(Call::grid_cut, {has_two_bodies});
        if (schedule.shuffles_blocks) {
            grid.shuffle = builder.call(Call::grid_shuffle, {}, Scalar::i64);
            symbols.names[grid.shuffle] = "shuffle";
        }
        for (int axis = 0; axis < launch.rank; ++axis) grid.cuts[axis] = ask_for_cut(builder, axis);
        for (SizedOperand& operand : grid.operands) {
            if (operand.is_packed)
                allocate_panels(builder, grid, operand, *definitions.of(operand.value));
        }
    });
    return grid;
}

} // namespace bacon::passes
