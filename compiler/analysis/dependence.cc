#include "analysis/dependence.hh"

#include <utility>

namespace bacon::analysis {

using namespace ir;

Dependence::Dependence(const Symbols& symbols, const Region& region)
    : symbols(symbols), values(symbols.value_count()) {
    while (std::exchange(changed, false)) visit(region);
}

Axes Dependence::of(Value value) const {
    return value && value.index < std::ssize(values) ? values[value.index] : 0;
}

Axes Dependence::of(const Values& some) const {
    Axes axes = 0;
    for (const Value value : some) axes |= of(value);
    return axes;
}

Axes Dependence::of(const Op& op) const {
    return of(op.operands) | of(op.mask) | of(op.results) | source(op);
}

Axes Dependence::divergence(Label label) const {
    const auto found = divergences.find(label);
    return found == divergences.end() ? 0 : found->second;
}

void Dependence::raise(Axes& axes, Axes more) {
    changed = changed || (more & ~axes) != 0;
    axes |= more;
}

void Dependence::raise(const Values& targets, const Values& sources, Axes more) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
        raise(values[targets[i].index], of(sources[i]) | more);
    }
}

Axes Dependence::source(const Op& op) const {
    if (op.code == Opcode::axis || op.code == Opcode::lane) return only(op.number);
    const bool is_own = is_access(op) && symbols.memory(op.memory).space == Space::variable;
    return is_own || op.code == Opcode::atomic || op.code == Opcode::per_lane ? all_axes : 0;
}

void Dependence::visit(const Region& region) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::exit) {
            visit_exit(op);
        } else if (op.code == Opcode::repeat) {
            raise(region.parameters, op.operands, 0);
        } else if (is_construct(op) && op.code != Opcode::per_lane) {
            raise(op.regions.front().parameters, op.operands, 0);
            if (op.code == Opcode::branch) raise(divergences[op.label], of(op.operands));
            enclosing.push_back(&op);
            for (const Region& inner : op.regions) visit(inner);
            enclosing.pop_back();
        } else if (op.code != Opcode::any && op.code != Opcode::across) {
            // A mask only says who listens: it does not change the value that a load finds.
            const Axes axes = of(op.operands) | source(op);
            for (const Value result : op.results) values[result.index] |= axes;
        }
    }
}

/// Whoever takes an exit through a divergent construct may leave others behind in it.
void Dependence::visit_exit(const Op& exit) {
    Axes crossed = 0;
    for (auto outward = enclosing.rbegin(); outward != enclosing.rend(); ++outward) {
        const Op* construct = *outward;
        crossed |= divergence(construct->label);
        if (construct->label != exit.label) continue;
        raise(construct->results, exit.operands, crossed);
        break;
    }
    raise(divergences[exit.label], crossed);
}

} // namespace bacon::analysis
