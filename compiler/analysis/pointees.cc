#include "analysis/pointees.hh"

#include <unordered_set>

namespace bacon::analysis {

using namespace ir;

bool takes_pointer(const Op& op) {
    return !op.memory &&
           (is_access(op) || op.code == Opcode::byte_size || op.has(Call::array_share) ||
            (op.code == Opcode::set_result && !op.operands.empty()));
}

Pointees::Pointees(const Symbols& symbols, const Function& function) : symbols(symbols) {
    survey(function.body);
    escaped = trace(std::move(lost)).memories;
}

void Pointees::merge(const Values& targets, const Values& sources) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
        if (symbols.type(targets[i]) == Scalar::i32) merges[targets[i]].push_back(sources[i]);
    }
}

void Pointees::survey(const Region& region) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::memory_id || op.has(Call::array_pass)) ids[op.result()] = op.memory;
        if (is_construct(op)) results[op.label] = op.results;
        if (op.code == Opcode::select) {
            merges[op.result()] = {op.operands[1], op.operands[2]};
        } else if (op.code == Opcode::loop) {
            merge(op.regions.front().parameters, op.operands);
        } else if (op.code == Opcode::repeat) {
            merge(region.parameters, op.operands);
        } else if (op.code == Opcode::exit) {
            merge(results[op.label], op.operands);
        } else if (!is_comparison(op.code)) {
            lost.insert(lost.end(), op.operands.begin(),
                        op.operands.end() - (takes_pointer(op) ? 1 : 0));
        }
        for (const Region& inner : op.regions) survey(inner);
    }
}

Targets Pointees::trace(Values pending) const {
    Targets found;
    std::unordered_set<Value> seen;
    while (!pending.empty()) {
        const Value value = pending.back();
        pending.pop_back();
        if (const auto memory = ids.find(value); memory != ids.end()) {
            found.memories.insert(memory->second);
        } else if (const auto merged = merges.find(value); merged != merges.end()) {
            if (!seen.insert(value).second) continue;
            pending.insert(pending.end(), merged->second.begin(), merged->second.end());
        } else {
            found.may_be_null = true;
            found.is_traced = found.is_traced && symbols.constant(value);
        }
    }
    return found;
}

Targets Pointees::of(Value id) const {
    const auto [entry, is_new] = known.try_emplace(id);
    if (is_new) entry->second = trace({id});
    return entry->second;
}

Targets Pointees::of(const Op& op) const {
    return of(op.operands.back(), {.element_bytes = static_cast<int>(op.number), .rank = op.rank});
}

Targets Pointees::of(Value pointer, const Memory& model) const {
    Targets targets = of(pointer);
    if (targets.is_traced) return targets;
    // Only a handle has indices, and it names an array of its own type. One of four dimensions may
    // be a slice's, and name any array of such elements.
    for (const MemoryId id : escaped) {
        const Memory& memory = symbols.memory(id);
        if (model.rank == 0 ||
            ((memory.rank == model.rank || (model.rank == 4 && memory.rank > 0)) &&
             memory.element_bytes == model.element_bytes))
            targets.memories.insert(id);
    }
    return targets;
}

std::set<MemoryId> pointed_at(const Symbols& symbols, const Function& function) {
    const Pointees pointees(symbols, function);
    std::set<std::tuple<Value, int, std::int64_t>> asked;
    std::set<MemoryId> all;
    walk(function.body, [&](const Op& op) {
        if (takes_pointer(op) && asked.emplace(op.operands.back(), op.rank, op.number).second)
            all.merge(pointees.of(op).memories);
    });
    return all;
}

} // namespace bacon::analysis
