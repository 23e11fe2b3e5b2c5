#include "passes/steps/producer.hh"

namespace bacon::passes {

using namespace ir;

OwnIndices own_indices(const Symbols& symbols, const analysis::Strides& strides,
                       const Region& body) {
    const std::set<MemoryId> written = written_memories(symbols, body);
    OwnIndices found;
    walk(body, [&](const Op& op) {
        if (!is_access(op) || !written.contains(op.memory) ||
            symbols.memory(op.memory).space != Space::global)
            return;
        std::vector<OwnIndex> indices(symbols.memory(op.memory).rank);
        for (int axis = 0; axis < 3 && op.rank == std::ssize(indices); ++axis) {
            for (int i = 0; i < op.rank; ++i) {
                const analysis::Linear& form = strides.form(op.operands[1 + i]);
                if (!form.follows(axis)) continue;
                indices[i] = {axis, form.constant};
                break;
            }
        }
        std::vector<OwnIndex>& agreed = found.try_emplace(op.memory, indices).first->second;
        for (std::size_t i = 0; i < indices.size(); ++i)
            if (agreed[i] != indices[i]) agreed[i] = {};
    });
    return found;
}

std::optional<analysis::CountedLoop> limited(const Symbols& symbols, const Op& loop) {
    const auto counting = analysis::counted(symbols, loop);
    return counting && counting->test != analysis::CountedLoop::Test::until ? counting
                                                                            : std::nullopt;
}

const char* other_effect(const Symbols& symbols, const Region& body) {
    if (uses_groups(symbols, body)) return "works in groups";
    if (contains(body, Opcode::reduce)) return "has a @reduce";
    if (contains(body, Opcode::push)) return "pushes to a list";
    if (contains(body, Opcode::atomic)) return "has an atomic";
    if (contains(body, Opcode::print)) return "prints";
    if (count_ops(body, [&](const Op& op) {
            return op.code == Opcode::loop && !limited(symbols, op);
        }) > 0)
        return "has a loop that may not end";
    const std::set<MemoryId> written = written_memories(symbols, body);
    for (const MemoryId array : arrays_behind_pointers(symbols, body))
        if (written.contains(array)) return "writes through a pointer";
    return nullptr;
}

std::set<MemoryId> arrays_behind_pointers(const Symbols& symbols, const Region& body) {
    std::set<MemoryId> arrays = chosen_arrays(symbols, body);
    walk(body, [&](const Op& op) {
        if (is_access(op) && symbols.memory(op.memory).space == Space::global &&
            op.rank != symbols.memory(op.memory).rank)
            arrays.insert(op.memory);
    });
    return arrays;
}

bool is_fault(const Op& op) { return op.code == Opcode::fault || op.has(Call::device_fault); }

std::optional<int> faulting_side(const Op& op) {
    for (int side = 0; side < 2 && op.code == Opcode::branch; ++side) {
        const Region& region = op.regions[side];
        std::set<Label> inside;
        const auto leaves = [&](const Op& inner) {
            if (is_construct(inner)) inside.insert(inner.label);
            return inner.code == Opcode::exit && !inside.contains(inner.label);
        };
        if (region.ops.back().code == Opcode::fault && count_ops(region, leaves) == 0) return side;
        if (region.ops.size() > 1 && is_fault(region.ops.end()[-2]) &&
            count_ops(region, leaves) == 1)
            return side;
    }
    return std::nullopt;
}

Dataflow::Dataflow(const Symbols& symbols, const Region& region) {
    for (std::size_t place = 0; place < region.ops.size(); ++place) {
        const Op& op = region.ops[place];
        used.push_back(used_memories(symbols, op));
        std::set<MemoryId> own;
        walk(op, [&](const Op& inner) {
            if (!is_write(inner)) return;
            for (const MemoryId memory : memories_behind(symbols, inner.memory)) own.insert(memory);
        });
        std::set<MemoryId>& changed = written.emplace_back(own);
        for (const MemoryId memory : own)
            changed.insert(symbols.memory(memory).aliases.begin(),
                           symbols.memory(memory).aliases.end());

        if (op.code == Opcode::declare) {
            const Memory& memory = symbols.memory(op.memory);
            if (memory.space == Space::global && !memory.is_view)
                arrays[op.memory].declaration = place;
            continue;
        }
        for (const MemoryId memory : used.back()) {
            if (!arrays.contains(memory)) continue;
            Array& array = arrays.at(memory);
            (op.code != Opcode::launch ? array.others
             : own.contains(memory)    ? array.writers
                                       : array.readers)
                .push_back(place);
        }
    }
}

} // namespace bacon::passes
