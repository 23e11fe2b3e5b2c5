#include "passes/launch.hh"
#include "passes/private_arrays.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void reserve_arrays(Builder& host, const Plan& plan, Value has_two_bodies) {
    const auto bytes_in = [&](Space space) {
        return declared_bytes(host, plan.general, space, Scalar::f64);
    };
    const Value one_body = bytes_in(Space::variable);
    const Value own = host.select(has_two_bodies, host.add(one_body, one_body), one_body);
    call(host, "grid.reserve",
         {host.convert(own, Scalar::i64), host.convert(bytes_in(Space::local), Scalar::i64)});
}

/// Only at run time can a matrix in a flat array be told from a sliding window.
void limit_panels(Builder& host, const Operand& operand, const Op& load) {
    Value elements = host.integer(1, Scalar::i64);
    for (const Value extent : address_of(load).extents)
        elements = host.multiply(elements, host.convert(extent, Scalar::i64));
    const analysis::Axes axes =
        analysis::only(operand.axis) | analysis::only(operand.batch_axis.value_or(operand.axis));
    call(host, "grid.limit_panels", {host.integer(axes), operand.trips, elements});
}

void allocate_panels(Builder& host, const Plan& plan, Operand& operand, const Op& load) {
    const Type type = host.type(operand.value);
    operand.panels = host.kernel.add({.name = host.kernel.memory(load.memory).name + " (packed)",
                                      .space = Space::global,
                                      .element_bytes = type.scalar_bytes(),
                                      .rank = 3,
                                      .where = load.where});
    Value batches = host.integer(1);
    if (operand.batch_axis) {
        batches =
            host.subtract(plan.cuts[*operand.batch_axis].high, plan.cuts[*operand.batch_axis].low);
    }
    const Value width = call(host, "grid.packed_width", {host.integer(operand.axis)}, Scalar::i64);
    host.append({.code = Opcode::declare,
                 .operands = {batches, width, operand.trips},
                 .memory = operand.panels,
                 .proved = true});
}

} // namespace

void cut_range(Kernel& kernel, Plan& plan, Context& /*context*/) {
    static const std::array<std::string, 3> axis_names{"col", "row", "dep"};
    Builder host(kernel);
    host.where = plan.where;
    extend(host, plan.before, [&] {
        const Definitions definitions(plan.usual_body());
        const Value has_two_bodies = can_hold_two_bodies(host, plan, Scalar::f64);
        reserve_arrays(host, plan, has_two_bodies);
        for (const Operand& operand : plan.operands) {
            if (operand.is_packed) limit_panels(host, operand, *definitions.of(operand.value));
        }
        call(host, "grid.cut", {has_two_bodies});
        for (int axis = 0; axis < plan.rank; ++axis) {
            const auto field = [&](const std::string& name) {
                const Value value = call(host, "grid." + name, {host.integer(axis)}, Scalar::i32);
                kernel.names[value] = axis_names[axis] + "_" + name;
                return value;
            };
            plan.cuts[axis] = {field("anchor"), field("block"), field("blocks"), field("low"),
                               field("high")};
        }
        for (Operand& operand : plan.operands) {
            if (operand.is_packed)
                allocate_panels(host, plan, operand, *definitions.of(operand.value));
        }
    });
}

} // namespace bacon::passes
