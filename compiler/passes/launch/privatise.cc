#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void copy_for_instance(Builder& builder, const Function& host, Region& body, MemoryId original) {
    Symbols& symbols = builder.symbols;
    const MemoryId copy = symbols.add(symbols.memory(original));
    std::set<Scalar> scalars;
    walk(body, [&](Op& op) {
        if (op.memory != original || op.code == Opcode::reduce) return;
        op.memory = copy;
        scalars.insert(accessed_type(symbols, op).scalar);
    });
    symbols.memory(copy).is_untyped |= scalars.size() > 1;
    const Type unit = scalars.size() > 1 ? Scalar::u8 : *scalars.begin();
    Values extents;
    walk(host.body, [&](const Op& op) {
        if (op.code == Opcode::declare && op.memory == original) extents = op.operands;
    });
    builder.declare(copy, extents);
    const Value bytes = builder.bytes_of(copy, extents, Scalar::i32);
    builder.count(builder.integer(0), bytes, builder.integer(unit.scalar_bytes()),
                  [&](Value offset) {
                      builder.store({.memory = copy, .offset = offset},
                                    builder.load({.memory = original, .offset = offset}, unit));
                  });
}

} // namespace

std::set<MemoryId> host_variables(const Symbols& symbols, const Region& body) {
    std::set<MemoryId> declared;
    std::set<MemoryId> used;
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::declare) declared.insert(op.memory);
        if (is_access(op) && symbols.memory(op.memory).space == Space::variable &&
            !declared.contains(op.memory)) {
            used.insert(op.memory);
        }
    });
    return used;
}

void privatise(Symbols& symbols, Function& host) {
    for (Op* launch : launches_of(host)) {
        Region& body = launch->regions.front();
        std::set<MemoryId> stored;
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::store || op.code == Opcode::atomic) stored.insert(op.memory);
        });
        Builder builder(symbols);
        builder.where = launch->where;
        Region prologue = builder.region([&] {
            for (const MemoryId variable : host_variables(symbols, body)) {
                if (stored.contains(variable)) copy_for_instance(builder, host, body, variable);
            }
        });
        prepend(body, std::move(prologue));
    }
}

} // namespace bacon::passes
