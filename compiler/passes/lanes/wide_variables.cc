// Where each lane's copy of a private variable lies, and how lanes reach it.
#include "ir/access.hh"
#include "passes/lanes/wide_access.hh"

namespace bacon::passes {

using namespace ir;

void WideAccess::widen_variable(const Op& declaration) {
    const MemoryId id = declaration.memory;
    std::set<int> sizes;
    if (symbols.memory(id).is_untyped) {
        walk(before, [&](const Op& op) {
            if (is_access(op) && op.memory == id)
                sizes.insert(accessed_type(symbols, op).scalar_bytes());
        });
    }
    variables[id] = sizes.size() > 1 ? bytes_of(id, declaration.operands, Scalar::i32) : Value{};
    symbols.memory(id).element_bytes *= layout.lanes;
}

Value WideAccess::place_in_variable(MemoryId variable, Value offset, Value lane, int scalar_bytes) {
    if (const Value bytes = variables.at(variable)) return add(offset, multiply(lane, bytes));
    return add(multiply(offset, integer(layout.lanes)), multiply(lane, integer(scalar_bytes)));
}

void WideAccess::access_variable(const Op& op) {
    const Value offset = convert(byte_offset(*this, address_of(op)), Scalar::i32);
    if (type(offset).is_vector() || variables.at(op.memory)) {
        const Value own =
            place_in_variable(op.memory, offset, lane_numbers(), in_memory(op).scalar_bytes());
        return deliver(op, lane_by_lane(op, as_gather({.memory = op.memory, .offset = own})));
    }
    const Address all{.memory = op.memory, .offset = multiply(offset, integer(layout.lanes))};
    if (op.code == Opcode::load || !op.mask) return deliver(op, perform(op, all, {}));
    blend_into(all, op);
}

void WideAccess::access_packet(const Op& op) {
    const Address all = *at_lane(as_it_was(address_of(op)), 0);
    if (op.code == Opcode::load || !op.mask) return deliver(op, perform(op, all, {}));
    blend_into(all, op);
}

void WideAccess::access_one_lane(const Op& op, Value lane) {
    const Type whole = accessed_type(symbols, op);
    const Value bytes = integer(whole.scalar_bytes());
    const Value offset = convert(byte_offset(*this, address_of(op)), Scalar::i32);
    Values components;
    for (int i = 0; i < whole.width; ++i) {
        const Value scalar = add(offset, multiply(integer(i), bytes));
        const Address own{.memory = op.memory,
                          .offset =
                              place_in_variable(op.memory, scalar, lane, whole.scalar_bytes())};
        if (op.code == Opcode::load) {
            components.push_back(load(own, whole.scalar));
        } else {
            store(own, extract(op.operands.back(), i));
        }
    }
    if (op.code == Opcode::load) replace(op.result(), compose(components));
}

} // namespace bacon::passes
