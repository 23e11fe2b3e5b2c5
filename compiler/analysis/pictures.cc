#include "analysis/pictures.hh"

#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"

namespace bacon::analysis {

using namespace ir;

Value unclamped(const Symbols& symbols, const Definitions& definitions, Value index, Value extent) {
    const Op* upper = definitions.of(index, Opcode::minimum);
    const auto is_last = [&](Value limit) {
        const Op* sum = definitions.of(limit, Opcode::add);
        if (sum != nullptr)
            return sum->operands[0] == extent && symbols.integer(sum->operands[1]) == -1;
        return symbols.constant(extent) && symbols.integer(limit) == *symbols.integer(extent) - 1;
    };
    for (int side = 0; side < 2 && upper != nullptr; ++side) {
        if (!is_last(upper->operands[1 - side])) continue;
        const Op* lower = definitions.of(upper->operands[side], Opcode::maximum);
        return lower != nullptr && symbols.integer(lower->operands[1]) == 0 ? lower->operands[0]
                                                                            : upper->operands[side];
    }
    return index;
}

const Op* loop_over_channels(const Symbols& symbols, const Region& body) {
    const Op* loop = last_loop(body);
    const auto stores_to_a_picture = [](const Op& op) {
        return op.code == Opcode::store && op.rank == 3;
    };
    if (loop == nullptr || count_ops(*loop, stores_to_a_picture) == 0) return nullptr;
    const auto counting = counted(symbols, *loop);
    if (!counting || loop->operands.size() > 1 || symbols.integer(counting->first) != 0 ||
        counting->test != CountedLoop::Test::before || counting->step != 1)
        return nullptr;
    const Strides strides(symbols, body);
    const auto moves = [&](const Values& values) {
        const Sources sources = sources_of(symbols, strides.definitions, values);
        return sources.axes != 0 || sources.opaque.contains(counting->counter);
    };
    const auto tells_them_apart = [&](const Op& op) {
        if (!is_access(op)) return false;
        const Address address = address_of(op);
        if (op.code == Opcode::load && !moves(op.operands)) return strides.dependence.of(op) != 0;
        return (op.code != Opcode::load && op.code != Opcode::store) || op.rank != 3 ||
               moves(data_of(op)) ||
               unclamped(symbols, strides.definitions, address.indices[2], address.extents[2]) !=
                   counting->counter ||
               strides.dependence.of(address.indices[1]) != only(0) ||
               !strides.creeps(address.indices[1], 0) ||
               (strides.dependence.of(address.indices[0]) & only(0)) != 0;
    };
    return count_ops(body, tells_them_apart) == 0 ? loop : nullptr;
}

} // namespace bacon::analysis
