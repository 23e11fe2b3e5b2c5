#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void reserve_arrays(Builder& host, const Plan& plan) {
    std::map<Space, Value> bytes{{Space::variable, host.zero(Scalar::f64)},
                                 {Space::local, host.zero(Scalar::f64)}};
    walk(plan.general, [&](const Op& op) {
        if (op.code != Opcode::declare) return;
        const Memory& memory = host.kernel.memory(op.memory);
        // In doubles, absurd extents cannot wrap around to a size that fits.
        Value size = host.real(memory.element_bytes, Scalar::f64);
        for (const Value extent : op.operands)
            size = host.multiply(size, host.convert(extent, Scalar::f64));
        bytes[memory.space] = host.add(bytes[memory.space], size);
    });
    call(host, "grid.reserve",
         {host.convert(bytes[Space::variable], Scalar::i64),
          host.convert(bytes[Space::local], Scalar::i64)});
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
        reserve_arrays(host, plan);
        call(host, "grid.cut", {host.boolean(plan.fast.has_value())});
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
                allocate_panels(host, plan, operand, *Definitions(*plan.fast).of(operand.value));
        }
    });
}

} // namespace bacon::passes
