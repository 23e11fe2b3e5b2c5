#include "analysis/lockstep.hh"

namespace bacon::analysis {

using namespace ir;

Lockstep::Lockstep(const Symbols& symbols, const Region& body, Label end)
    : symbols(symbols), end(end), written(written_memories(symbols, body)) {
    walk(body, [&](const Op& op) {
        if (is_construct(op) && steers_group(op)) in_step.insert(op.label);
    });
    const auto progress = [&] { return std::pair(in_step.size(), varying.size()); };
    for (auto before = progress();; before = progress()) {
        visit(body);
        if (progress() == before) return;
    }
}

bool Lockstep::is_in_step(const Op& construct) const {
    return is_construct(construct) && in_step.contains(construct.label);
}

/// It does if it holds a barrier, or a way out of a construct around it, which may hold one.
bool Lockstep::steers_group(const Op& construct) const {
    std::set<Label> harmless{end};
    bool steers = false;
    walk(construct, [&](const Op& op) {
        if (is_construct(op)) harmless.insert(op.label);
        steers = steers || op.code == Opcode::barrier ||
                 (op.code == Opcode::exit && !harmless.contains(op.label));
    });
    return steers;
}

bool Lockstep::can_share(const Op& op) const {
    if (op.code == Opcode::declare) return symbols.memory(op.memory).space == Space::local;
    if (op.results.empty() || symbols.type(op.result()).is_vector() ||
        std::ranges::any_of(op.operands, [&](Value operand) { return varies(operand); })) {
        return false;
    }
    if (op.code != Opcode::load) return is_pure(op) && op.code != Opcode::lane;
    const Memory& memory = symbols.memory(op.memory);
    return (memory.space == Space::global || memory.space == Space::table) &&
           op.rank == memory.rank && memory.choices.empty() && !written.contains(op.memory);
}

void Lockstep::visit(const Region& region) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::branch && varies(op.operands.front())) in_step.erase(op.label);
        if (is_in_step(op)) {
            results[op.label] = op.results;
            merge(op.regions.front().parameters, op.operands);
            for (const Region& inner : op.regions) visit(inner);
        } else if (op.code == Opcode::exit) {
            merge(results[op.label], op.operands);
        } else if (op.code == Opcode::repeat) {
            merge(region.parameters, op.operands);
        } else if (!can_share(op)) {
            visit_unshared(op);
        }
    }
}

void Lockstep::visit_unshared(const Op& op) {
    walk(op, [&](const Op& inner) {
        if (inner.code == Opcode::exit) in_step.erase(inner.label);
        varying.insert(inner.results.begin(), inner.results.end());
        for (const Region& region : inner.regions)
            varying.insert(region.parameters.begin(), region.parameters.end());
    });
}

void Lockstep::merge(const Values& targets, const Values& sources) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
        if (varies(sources[i]) || symbols.type(targets[i]).is_vector()) varying.insert(targets[i]);
    }
}

} // namespace bacon::analysis
