#include "ir/access.hh"

#include "ir/walk.hh"

#include <algorithm>

namespace bacon::ir {
namespace {

using Update = std::pair<Atomic, Opcode>;
constexpr auto updates = std::to_array<Update>({{Atomic::add, Opcode::add},
                                                {Atomic::sub, Opcode::subtract},
                                                {Atomic::min, Opcode::minimum},
                                                {Atomic::max, Opcode::maximum},
                                                {Atomic::bit_and, Opcode::bit_and},
                                                {Atomic::bit_or, Opcode::bit_or},
                                                {Atomic::bit_xor, Opcode::bit_xor}});

} // namespace

Address displaced(Builder& builder, Address address, std::int64_t bytes) {
    address.offset =
        builder.add(address.offset, builder.integer(bytes, builder.type(address.offset)));
    return address;
}

Value byte_offset(Builder& builder, const Address& address) {
    const auto wide = [&](Value value) { return builder.convert(value, Scalar::i64); };
    Value element = builder.zero(Scalar::i64);
    for (std::size_t i = 0; i < address.indices.size(); ++i) {
        element = builder.add(builder.multiply(element, wide(address.extents[i])),
                              wide(address.indices[i]));
    }
    return builder.add(
        builder.multiply(element, builder.integer(address.element_bytes, Scalar::i64)),
        wide(address.offset));
}

bool is_same_element(const Symbols& symbols, const Op& a, const Op& b) {
    return is_same_place(a, b) && address_of(a).extents == address_of(b).extents &&
           accessed_type(symbols, a) == accessed_type(symbols, b);
}

bool are_other_fields(const Symbols& symbols, const Op& a, const Op& b) {
    const auto ends_before = [&](const Op& first, const Op& second) {
        const auto here = symbols.integer(first.operands.front());
        const auto there = symbols.integer(second.operands.front());
        const Type type = accessed_type(symbols, first);
        const Type next = accessed_type(symbols, second);
        return here && there && *here >= 0 && *here + type.scalar_bytes() * type.width <= *there &&
               *there + next.scalar_bytes() * next.width <= second.number;
    };
    const auto is_plain = [](const Op& op) {
        return op.code == Opcode::load || op.code == Opcode::store;
    };
    return is_plain(a) && is_plain(b) && a.number == b.number &&
           (ends_before(a, b) || ends_before(b, a));
}

Value unshared_atomic(Builder& builder, const Op& atomic) {
    const Address address = address_of(atomic);
    const Values data = data_of(atomic);
    const Value old = builder.load(address, builder.type(atomic.result()));
    Value next = data.back();
    if (atomic.has(Atomic::cmpxchg)) {
        next = builder.select(builder.equal(old, data.front()), next, old);
    } else if (!atomic.has(Atomic::xchg)) {
        const auto* update = std::ranges::find(updates, atomic.get<Atomic>(), &Update::first);
        next = builder.apply(update->second, {old, next});
    }
    builder.store(address, next);
    return old;
}

void record_fault(Builder& builder, const Op& fault, const std::array<Value, 3>& position) {
    Values arguments{builder.integer(fault.number), position[0], position[1], position[2]};
    arguments.insert(arguments.end(), fault.operands.begin(), fault.operands.end());
    arguments.resize(fault.operands.size() <= 6 ? 10 : 14, builder.integer(0));
    builder.call(Call::device_fault, arguments);
}

std::optional<Atomic> atomic_for(Opcode code) {
    const auto* update = std::ranges::find(updates, code, &Update::second);
    return update == updates.end() ? std::nullopt : std::optional(update->first);
}

} // namespace bacon::ir
