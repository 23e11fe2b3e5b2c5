#include "ir/walk.hh"

#include <unordered_set>

namespace bacon::ir {
namespace {

class Cloner {
  public:
    Cloner(Kernel& kernel, Substitution& values) : kernel(kernel), values(values) {}

    void renew(Region& region) {
        for (Value& parameter : region.parameters) renew(parameter);
        for (Op& op : region.ops) renew(op);
    }

    void renew(Op& op) {
        for_each_use(op, [&](Value& use) { use = substituted(values, use); });
        if (!op.regions.empty()) labels[op.label] = kernel.new_label();
        if (op.code == Opcode::declare) memories[op.memory] = kernel.add(kernel.memory(op.memory));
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
        const Value fresh = kernel.new_value(kernel.type(value));
        if (const auto name = kernel.names.find(value); name != kernel.names.end()) {
            kernel.names[fresh] = name->second;
        }
        value = values[value] = fresh;
    }

    Kernel& kernel;
    Substitution& values;
    std::unordered_map<Label, Label> labels;
    std::unordered_map<MemoryId, MemoryId> memories;
};

} // namespace

std::set<Value> free_values(const Kernel& kernel, const Region& region) {
    std::unordered_set<Value> defined(region.parameters.begin(), region.parameters.end());
    std::set<Value> free;
    walk(region, [&](const Op& op) {
        for_each_use(op, [&](Value use) {
            if (!defined.contains(use) && !kernel.constant(use)) free.insert(use);
        });
        defined.insert(op.results.begin(), op.results.end());
        for (const Region& inner : op.regions) {
            defined.insert(inner.parameters.begin(), inner.parameters.end());
        }
    });
    return free;
}

std::set<MemoryId> written_memories(const Region& region) {
    std::set<MemoryId> written;
    walk(region, [&](const Op& op) {
        if (is_write(op) && op.memory) written.insert(op.memory);
    });
    return written;
}

Op* find_launch(Kernel& kernel) {
    Op* launch = nullptr;
    walk(kernel.body, [&](Op& op) {
        if (op.code == Opcode::launch) launch = &op;
    });
    return launch;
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

Op clone(Kernel& kernel, Op op, Substitution& substitution) {
    Cloner(kernel, substitution).renew(op);
    return op;
}

Region clone(Kernel& kernel, Region region, Substitution& substitution) {
    Cloner(kernel, substitution).renew(region);
    return region;
}

void Definitions::add(const Region& region) {
    walk(region, [&](const Op& op) {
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
