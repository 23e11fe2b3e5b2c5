#include "passes/barriers/carrier.hh"

#include "analysis/cost.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Beyond what it saves, computing an index again keeps its stride in sight.
constexpr int dearest_recomputed = 16;

} // namespace

Carrier::Uses::Uses(const Region& region) {
    walk(region, [&](const Op& op) {
        for_each_use(op, [&](Value use) { ++values[use]; });
        ++memories[op.memory];
    });
}

Carrier::Carrier(Builder& builder, Region& body, const analysis::Lockstep& lockstep)
    : b(builder), lockstep(lockstep), original(body), definitions(original) {
    bypass_constructs(body);
    uses.emplace(body);
}

void Carrier::bypass_constructs(Region& region) {
    Region fresh = b.region([&] {
        for (Op& op : region.ops) bypass(std::move(op), region.parameters);
    });
    region.ops = std::move(fresh.ops);
}

void Carrier::bypass(Op op, const Values& loop_parameters) {
    b.where = op.where;
    if (kind_of(op.code) == OpKind::terminator && results.contains(op.label))
        save_varying(op.code == Opcode::exit ? results.at(op.label) : loop_parameters, op.operands);
    const bool is_cut =
        lockstep.is_in_step(op) || (is_construct(op) && contains(op, Opcode::barrier));
    if (is_cut) results[op.label] = op.results;
    for (Region& inner : op.regions) bypass_constructs(inner);
    if (is_cut) {
        const auto varies = [&](Value value) { return lockstep.varies(value); };
        Values& parameters = op.regions.front().parameters;
        if (op.code == Opcode::loop) save_varying(parameters, op.operands);
        std::erase_if(parameters, varies);
        std::erase_if(op.results, varies);
    }
    b.append(std::move(op));
}

/// Leaves in `sources` those whose targets are the same for the whole group.
void Carrier::save_varying(const Values& targets, Values& sources) {
    Values shared;
    for (std::size_t i = 0; i < targets.size(); ++i) {
        if (lockstep.varies(targets[i])) {
            save(targets[i], sources[i]);
        } else {
            shared.push_back(sources[i]);
        }
    }
    sources = std::move(shared);
}

void Carrier::save(Value target, Value source) {
    Values components;
    for (int i = 0; i < b.type(source).width; ++i) components.push_back(b.extract(source, i));
    cells_of(target).set(components);
}

Cells Carrier::lasting(const Values& models) {
    Cells made;
    std::ranges::move(b.region([&] { made = Cells(b, models); }).ops,
                      std::back_inserter(declarations));
    return made;
}

const Cells& Carrier::cells_of(Value value) {
    const auto [entry, is_new] = cells.try_emplace(value);
    const Type type = b.type(value);
    if (is_new)
        entry->second =
            lasting(type.is_vector() ? Values(type.width, b.zero(type.scalar)) : Values{value});
    return entry->second;
}

int Carrier::recomputing_cost(Value value) {
    if (!lockstep.varies(value)) return 0;
    if (const auto known = costs.find(value); known != costs.end()) return known->second;
    const Op* op = definitions.of(value);
    if (op == nullptr || !is_pure(*op)) return dearest_recomputed + 1;
    int cost = analysis::cost_of(b.symbols, *op);
    for (const Value operand : op->operands) cost += recomputing_cost(operand);
    return costs[value] = std::min(cost, dearest_recomputed + 1);
}

Value Carrier::fetch(Value value) {
    Substitution fetched;
    return fetch(value, fetched);
}

Value Carrier::fetch(Value value, Substitution& fetched) {
    if (!lockstep.varies(value)) return value;
    if (const auto known = fetched.find(value); known != fetched.end()) return known->second;
    if (recomputing_cost(value) > dearest_recomputed)
        return fetched[value] = b.compose(cells_of(value).get());
    Op again = *definitions.of(value);
    again.results.clear();
    for (Value& operand : again.operands) operand = fetch(operand, fetched);
    return fetched[value] = b.emit(std::move(again), b.type(value));
}

void Carrier::append_stretch(std::vector<Op> ops, bool is_in_loop) {
    Region stretch{.ops = std::move(ops)};
    Uses here(stretch);
    Substitution inputs;
    Substitution fetched;
    for (const Value input : free_values(b.symbols, stretch)) inputs[input] = fetch(input, fetched);
    substitute(stretch, inputs);
    for (Op& op : stretch.ops) {
        b.where = op.where;
        if (op.code == Opcode::declare && here.memories[op.memory] < uses->memories[op.memory]) {
            if (is_in_loop) clear(op);
            declarations.push_back(std::move(op));
            continue;
        }
        const Values defined = op.results;
        b.append(std::move(op));
        for (const Value value : defined) {
            if (here.values[value] < uses->values[value] &&
                recomputing_cost(value) > dearest_recomputed) {
                save(value, value);
            }
        }
    }
}

/// In units of its narrowest scalar, so that a variable of one kind of scalar stays so.
void Carrier::clear(const Op& declaration) {
    int unit = 8;
    walk(original, [&](const Op& op) {
        if (is_access(op) && op.memory == declaration.memory)
            unit = std::min(unit, accessed_type(b.symbols, op).scalar_bytes());
    });
    b.clear(declaration, integer_of(unit, false));
}

} // namespace bacon::passes
