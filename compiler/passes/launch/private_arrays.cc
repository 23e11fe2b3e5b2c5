#include "passes/launch/private_arrays.hh"

namespace bacon::passes {

using namespace ir;

Value declared_bytes(Builder& builder, const Region& body, Space space, Scalar type) {
    Value total = builder.zero(type);
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::declare && builder.symbols.memory(op.memory).space == space)
            total = builder.add(total, builder.bytes_of(op.memory, op.operands, type));
    });
    return total;
}

Value has_small_arrays(Builder& builder, const Launch& launch, Scalar type) {
    constexpr int most_bytes = 64 << 10;
    return builder.apply(Opcode::less_equal,
                         {declared_bytes(builder, launch.general.body, Space::variable, type),
                          builder.integer(most_bytes / launch.fast_copies, type)});
}

Value can_hold_two_bodies(Builder& builder, const Launch& launch, Scalar type) {
    return launch.fast ? has_small_arrays(builder, launch, type) : builder.boolean(false);
}

} // namespace bacon::passes
