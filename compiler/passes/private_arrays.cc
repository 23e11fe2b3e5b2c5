#include "passes/private_arrays.hh"

namespace bacon::passes {

using namespace ir;

Value declared_bytes(Builder& builder, const Region& body, Space space, Scalar type) {
    Value total = builder.zero(type);
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::declare && builder.kernel.memory(op.memory).space == space)
            total = builder.add(total, builder.bytes_of(op.memory, op.operands, type));
    });
    return total;
}

Value can_hold_two_bodies(Builder& builder, const Plan& plan, Scalar type) {
    constexpr int most_bytes = 64 << 10;
    if (!plan.fast) return builder.boolean(false);
    return builder.apply(Opcode::less_equal,
                         {declared_bytes(builder, plan.general, Space::variable, type),
                          builder.integer(most_bytes, type)});
}

} // namespace bacon::passes
