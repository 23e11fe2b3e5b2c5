#include "passes/simplify/choices.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// So few copies of an access cost less than a table, and each may still be contiguous.
constexpr int most_spare_copies = 2;
constexpr int size_bytes = 8;

bool can_use_address(const Op& op) {
    return op.code == Opcode::load || op.code == Opcode::store || op.code == Opcode::atomic;
}

} // namespace

void number_memories(Symbols& symbols, const Function& function) {
    std::set<std::pair<bool, MemoryId>> in_order;
    walk(function.body, [&](const Op& op) {
        if (op.code == Opcode::memory_id)
            in_order.emplace(symbols.memory(op.memory).space != Space::global, op.memory);
    });
    int last = 0;
    for (const auto& entry : in_order) symbols.memory(entry.second).id = ++last;
}

void explain_choices(const Kernel& kernel, Notes& notes) {
    std::set<MemoryId> met;
    walk(kernel.host.body, [&](const Op& op) {
        if (!op.memory || !met.insert(op.memory).second) return;
        std::string names;
        for (const MemoryId array : kernel.symbols.memory(op.memory).choices)
            names += (names.empty() ? "'" : ", '") + kernel.symbols.memory(array).name + "'";
        if (!names.empty()) notes.add(op.where, Note::chosen_by_address, names);
    });
}

Choices::Choices(Builder& builder, const analysis::Pointees& pointees, const Op& launch,
                 const Scope& scope, ByAddress which)
    : b(builder), which(which) {
    for (const auto& [id, extents] : scope) {
        const Memory& memory = b.symbols.memory(id);
        if (memory.space != Space::global || memory.id == 0) continue;
        arrays[id] = extents;
        id_limit = std::max(id_limit, memory.id + 1);
    }
    walk(launch, [&](const Op& op) {
        if (!is_access(op)) return;
        std::set<MemoryId> targets = op.memory ? std::set{op.memory} : pointees.of(op).memories;
        if (!op.memory && can_use_address(op)) ++accesses[arrays_among(targets)];
        if (is_write(op)) written.merge(targets);
    });
}

Choices::Arrays Choices::arrays_among(const std::set<MemoryId>& targets) const {
    Arrays found;
    std::ranges::copy_if(targets, std::back_inserter(found),
                         [&](MemoryId target) { return arrays.contains(target); });
    return found;
}

MemoryId Choices::take_arrays(const Op& access, std::set<MemoryId>& targets) {
    const Arrays found = arrays_among(targets);
    const auto is_written = [&](MemoryId array) { return written.contains(array); };
    if (!can_use_address(access) ||
        std::max(accesses[found], 1) * (std::ssize(found) - 1) <= most_spare_copies ||
        (which == ByAddress::unwritten && std::ranges::any_of(found, is_written))) {
        return {};
    }
    for (const MemoryId array : found) targets.erase(array);
    MemoryId& stand_in = stand_ins[found];
    if (stand_in) return stand_in;
    const Memory first = b.symbols.memory(found.front());
    return stand_in = b.symbols.add({.name = first.name + " or another",
                                     .space = Space::global,
                                     .choices = found,
                                     .where = first.where});
}

Value Choices::take_sizes(Value id, std::set<MemoryId>& targets) {
    const Arrays found = arrays_among(targets);
    if (std::ssize(found) - 1 <= most_spare_copies) return b.zero(Scalar::i64);
    for (const MemoryId array : found) targets.erase(array);
    if (!sizes) sizes = b.symbols.add({.name = "sizes", .element_bytes = id_limit * size_bytes});
    const Value place =
        b.select(b.apply(Opcode::in_range, {id, b.integer(id_limit)}), id, b.integer(0));
    return b.load({.memory = sizes, .offset = b.multiply(place, b.integer(size_bytes))},
                  Scalar::i64);
}

Region Choices::prologue() {
    if (!sizes) return {};
    return b.region([&] {
        b.declare(sizes);
        for (const auto& [array, extents] : arrays) {
            b.store(b.start_of(sizes, std::int64_t{size_bytes} * b.symbols.memory(array).id),
                    b.bytes_of(array, extents));
        }
    });
}

} // namespace bacon::passes
