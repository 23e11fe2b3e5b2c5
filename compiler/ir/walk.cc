#include "ir/walk.hh"

#include <unordered_set>

namespace bacon::ir {
namespace {

class Cloner {
  public:
    Cloner(Symbols& symbols, Substitution& values) : symbols(symbols), values(values) {}

    void renew(Region& region) {
        for (Value& parameter : region.parameters) renew(parameter);
        for (Op& op : region.ops) renew(op);
    }

    void renew(Op& op) {
        for_each_use(op, [&](Value& use) { use = substituted(values, use); });
        if (!op.regions.empty()) labels[op.label] = symbols.new_label();
        if (op.code == Opcode::declare)
            memories[op.memory] = symbols.add(symbols.memory(op.memory));
        if (const auto found = labels.find(op.label); found != labels.end()) {
            op.label = found->second;
        }
        if (const auto found = memories.find(op.memory); found != memories.end()) {
            op.memory = found->second;
        }
        for (Region& region : op.regions) renew(region);
        for (Value& result : op.results) renew(result);
    }

  private:
    void renew(Value& value) {
        const Value fresh = symbols.new_value(symbols.type(value));
        if (const auto name = symbols.names.find(value); name != symbols.names.end()) {
            symbols.names[fresh] = name->second;
        }
        value = values[value] = fresh;
    }

    Symbols& symbols;
    Substitution& values;
    std::unordered_map<Label, Label> labels;
    std::unordered_map<MemoryId, MemoryId> memories;
};

} // namespace

std::set<Value> free_values(const Symbols& symbols, const Region& region) {
    std::unordered_set<Value> defined(region.parameters.begin(), region.parameters.end());
    std::set<Value> free;
    walk(region, [&](const Op& op) {
        for_each_use(op, [&](Value use) {
            if (!defined.contains(use) && !symbols.constant(use)) free.insert(use);
        });
        defined.insert(op.results.begin(), op.results.end());
        for (const Region& inner : op.regions) {
            defined.insert(inner.parameters.begin(), inner.parameters.end());
        }
    });
    return free;
}

std::set<MemoryId> declared_memories(const Op& construct) {
    std::set<MemoryId> declared;
    walk(construct, [&](const Op& op) {
        if (op.code == Opcode::declare) declared.insert(op.memory);
    });
    return declared;
}

std::vector<MemoryId> memories_behind(const Symbols& symbols, MemoryId memory) {
    const std::vector<MemoryId>& choices = symbols.memory(memory).choices;
    return choices.empty() ? std::vector{memory} : choices;
}

std::set<MemoryId> used_memories(const Symbols& symbols, const Op& root) {
    std::set<MemoryId> used;
    walk(root, [&](const Op& op) {
        if (!op.memory) return;
        for (const MemoryId memory : memories_behind(symbols, op.memory)) used.insert(memory);
    });
    return used;
}

std::set<MemoryId> written_memories(const Symbols& symbols, const Region& region) {
    std::set<MemoryId> written;
    std::set<MemoryId> stand_ins;
    walk(region, [&](const Op& op) {
        if (!is_access(op) || !op.memory) return;
        const std::vector<MemoryId>& choices = symbols.memory(op.memory).choices;
        if (!choices.empty()) stand_ins.insert(op.memory);
        if (is_write(op) && written.insert(op.memory).second)
            written.insert(choices.begin(), choices.end());
    });
    const auto is_written = [&](MemoryId array) { return written.contains(array); };
    for (const MemoryId stand_in : stand_ins) {
        if (std::ranges::any_of(symbols.memory(stand_in).choices, is_written))
            written.insert(stand_in);
    }
    return written;
}

std::set<MemoryId> chosen_arrays(const Symbols& symbols, const Region& region) {
    std::set<MemoryId> arrays;
    walk(region, [&](const Op& op) {
        if (!op.memory) return;
        const std::vector<MemoryId>& choices = symbols.memory(op.memory).choices;
        arrays.insert(choices.begin(), choices.end());
    });
    return arrays;
}

std::vector<Op*> launches_of(Function& host) {
    std::vector<Op*> launches;
    walk(host.body, [&](Op& op) {
        if (op.code == Opcode::launch) launches.push_back(&op);
    });
    return launches;
}

bool uses_groups(const Symbols& symbols, const Region& body) {
    const auto is_shared = [&](const Op& op) {
        return op.code == Opcode::barrier ||
               (is_access(op) && symbols.memory(op.memory).space == Space::local);
    };
    return count_ops(body, is_shared) > 0;
}

bool is_same_place(const Op& a, const Op& b) {
    return a.memory == b.memory && a.rank == b.rank &&
           std::equal(a.operands.begin(), a.operands.begin() + 1 + a.rank, b.operands.begin());
}

bool are_alike(const Symbols& symbols, const Op& first, const Op& second) {
    std::vector<const Op*> others;
    walk(second.regions.front(), [&](const Op& op) { others.push_back(&op); });
    Substitution values;
    std::map<Label, Label> labels{{first.label, second.label}};
    bool alike = size_of(first.regions.front()) == std::ssize(others);
    const auto pair_up = [&](const Values& own, const Values& other) {
        alike = alike && std::ranges::equal(own, other, [&](Value a, Value b) {
                    values[a] = b;
                    return symbols.type(a) == symbols.type(b);
                });
    };
    pair_up(first.regions.front().parameters, second.regions.front().parameters);
    auto next = others.begin();
    walk(first.regions.front(), [&](const Op& op) {
        if (!alike) return;
        const Op& other = **next++;
        Values operands = op.operands;
        for (Value& operand : operands) operand = substituted(values, operand);
        alike = std::tie(op.code, operands, op.memory, op.rank, op.number, op.attribute) ==
                    std::tie(other.code, other.operands, other.memory, other.rank, other.number,
                             other.attribute) &&
                labels.try_emplace(op.label, other.label).first->second == other.label;
        pair_up(op.results, other.results);
        if (alike && op.code == Opcode::loop)
            pair_up(op.regions.front().parameters, other.regions.front().parameters);
    });
    return alike;
}

Value substituted(const Substitution& substitution, Value value) {
    const auto found = substitution.find(value);
    return found == substitution.end() ? value : found->second;
}

void substitute(Region& region, const Substitution& substitution) {
    if (substitution.empty()) return;
    walk(region, [&](Op& op) {
        for_each_use(op, [&](Value& use) { use = substituted(substitution, use); });
    });
}

void retarget(Region& region, Label from, Label to) {
    walk(region, [&](Op& op) {
        if (exits_to(op, from)) op.label = to;
    });
}

void prepend(Region& body, Region prologue) {
    body.ops.insert(body.ops.begin(), std::move_iterator(prologue.ops.begin()),
                    std::move_iterator(prologue.ops.end()));
}

Op clone(Symbols& symbols, Op op, Substitution& substitution) {
    Cloner(symbols, substitution).renew(op);
    return op;
}

Region clone(Symbols& symbols, Region region, Substitution& substitution) {
    Cloner(symbols, substitution).renew(region);
    return region;
}

Region clone(Symbols& symbols, Region region) {
    Substitution unused;
    return clone(symbols, std::move(region), unused);
}

void Definitions::add(const Region& region) {
    for (const Op& op : region.ops) add(op);
}

void Definitions::add(const Op& root) {
    walk(root, [&](const Op& op) {
        for (const Value result : op.results) ops[result] = &op;
        for (const Region& inner : op.regions) {
            for (const Value parameter : inner.parameters) ops[parameter] = nullptr;
        }
    });
}

const Op* Definitions::of(Value value) const {
    const auto found = ops.find(value);
    return found == ops.end() ? nullptr : found->second;
}

const Op* Definitions::of(Value value, Opcode code) const {
    const Op* op = of(value);
    return op != nullptr && op->code == code ? op : nullptr;
}

} // namespace bacon::ir
