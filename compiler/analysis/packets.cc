#include "analysis/packets.hh"

namespace bacon::analysis {

using namespace ir;

MemoryId packet_of(const Symbols& symbols, const Op& op) {
    MemoryId packet;
    bool shares = false;
    walk(op, [&](const Op& inner) {
        shares |= inner.code == Opcode::share;
        if (is_access(inner) && inner.memory && symbols.memory(inner.memory).is_packet)
            packet = inner.memory;
    });
    const auto declares = [&](const Op& inner) {
        return inner.code == Opcode::declare && inner.memory == packet;
    };
    return packet && !shares && count_ops(op, declares) == 0 ? packet : MemoryId{};
}

} // namespace bacon::analysis
