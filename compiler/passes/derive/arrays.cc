#include "passes/derive/arrays.hh"

#include <variant>

namespace bacon::passes::derive {
namespace {

/// Where each share and each view may get its array from. A clone starts afresh.
class Handovers {
  public:
    using Holder = std::variant<Value, MemoryId>;

    void add(const Symbols& symbols, const Op& root) {
        for_each_merge(root, [&](Value from, Value to) { sources.emplace(to, from); });
        walk(root, [&](const Op& op) {
            if (op.has(Call::array_share)) sources.emplace(op.result(), op.memory);
            if (op.has(Call::array_adopt)) sources.emplace(op.memory, op.operands[0]);
            // A checkpoint keeps shares in a variable.
            if (!is_access(op) || symbols.memory(op.memory).space != Space::variable ||
                accessed_type(symbols, op) != Scalar::i64)
                return;
            if (op.code == Opcode::load) sources.emplace(op.result(), op.memory);
            if (op.code == Opcode::store && !symbols.constant(op.operands.back()))
                sources.emplace(op.memory, op.operands.back());
        });
    }

    [[nodiscard]] std::set<Holder> origins(std::vector<Holder> pending) const {
        std::set<Holder> found;
        while (!pending.empty()) {
            const Holder next = pending.back();
            pending.pop_back();
            if (!found.insert(next).second) continue;
            for (auto [source, end] = sources.equal_range(next); source != end; ++source)
                pending.push_back(source->second);
        }
        return found;
    }

  private:
    std::multimap<Holder, Holder> sources;
};

void add_alias(Symbols& symbols, MemoryId a, MemoryId b) {
    if (a == b || std::ranges::count(symbols.memory(a).aliases, b) > 0) return;
    symbols.memory(a).aliases.push_back(b);
    symbols.memory(b).aliases.push_back(a);
}

template <class Test>
void erase_ops(Region& region, const Test& test) {
    std::erase_if(region.ops, test);
    for (Op& op : region.ops)
        for (Region& inner : op.regions) erase_ops(inner, test);
}

/// When, in the order of the text, each array is declared and last used.
class Lifetimes {
  public:
    Lifetimes(const Symbols& symbols, Scope scope) : symbols(symbols) {
        for (const Op& op : scope) visit(op);
    }

    struct Life {
        int begin = 0, end = 0;
    };
    struct Write {
        const Op* op;
        int time;
    };
    std::map<MemoryId, Life> lives;
    std::vector<Write> writes;

  private:
    void visit(const Op& op) {
        const int start = ++time;
        if (op.code == Opcode::declare) lives[op.memory].begin = start;
        if (is_write(op) && symbols.memory(op.memory).space != Space::local)
            writes.push_back({&op, launch != 0 ? launch : start});
        if (lives.contains(op.memory)) lives[op.memory].end = start;
        if (op.code == Opcode::launch) launch = start;
        for (const Region& region : op.regions)
            for (const Op& inner : region.ops) visit(inner);
        if (op.code == Opcode::launch) launch = 0;
        if (op.code != Opcode::loop) return;
        for (auto& [memory, life] : lives)
            if (life.begin < start && life.end > start) life.end = time;
    }

    const Symbols& symbols;
    int time = 0;
    int launch = 0; ///< When the one that is being visited began.
};

class CloneDropper {
  public:
    CloneDropper(Symbols& symbols, const Function& host, MemoryId first_new)
        : symbols(symbols), first_new(first_new), definitions(host.body),
          written(written_memories(symbols, host.body)) {
        walk(host.body, [&](const Op& op) {
            if (op.has(Call::call_clone)) cloned_shares.insert(op.operands[0]);
            if (op.has(Call::array_adopt)) adopters[op.operands[0]] = op.memory;
        });
        walk(host.body, [&](const Op& op) {
            if (op.has(Call::array_share) && !cloned_shares.contains(op.result()))
                shared.insert(op.memory);
            if (op.code == Opcode::set_result) shared.insert(op.memory);
            if (!op.has(Call::array_adopt)) return;
            const Op* source = definitions.of(op.operands[0]);
            if (source == nullptr || !source->has(Call::call_clone)) shared.insert(op.memory);
        });
        visit(host.body);
    }

    Substitution originals; ///< In place of their clones.

  private:
    void visit(const Region& region) {
        std::map<MemoryId, const Op*> last_uses;
        for (const Op& op : region.ops) {
            if (op.code == Opcode::declare) last_uses[op.memory] = &op;
            for (const MemoryId memory : used_memories(symbols, op))
                if (last_uses.contains(memory)) last_uses[memory] = &op;
            for (const Region& inner : op.regions) visit(inner);
        }
        for (const Op& op : region.ops) {
            const Op* share = op.has(Call::call_clone) ? definitions.of(op.operands[0]) : nullptr;
            if (share == nullptr || !share->has(Call::array_share)) continue;
            const MemoryId source = share->memory;
            const bool is_spent = !(source < first_new) && !shared.contains(source) &&
                                  last_uses.contains(source) && last_uses.at(source) == share;
            if (!is_spent && !is_idle_copy(op.result(), source)) continue;
            originals[op.result()] = share->result();
            if (!is_spent) shared.insert(adopters.at(op.result()));
        }
    }

    /// Of an argument, where neither is ever changed or handed on.
    [[nodiscard]] bool is_idle_copy(Value clone, MemoryId source) const {
        const auto copy = adopters.find(clone);
        const Memory& memory = symbols.memory(source);
        return copy != adopters.end() && memory.parameter >= 0 && memory.aliases.empty() &&
               !written.contains(source) && !written.contains(copy->second) &&
               !shared.contains(copy->second);
    }

    const Symbols& symbols;
    MemoryId first_new;
    Definitions definitions;
    std::set<MemoryId> written;
    std::set<Value> cloned_shares;
    std::map<Value, MemoryId> adopters;
    std::set<MemoryId> shared; ///< Those whose arrays may have other names.
};

} // namespace

Changes changes_of(const Symbols& symbols, const Op& root) {
    std::vector<Handovers::Holder> written;
    walk(root, [&](const Op& op) {
        if (is_write(op) && symbols.memory(op.memory).space != Space::local)
            written.emplace_back(op.memory);
    });
    Changes changes;
    if (written.empty()) return changes;
    Handovers handovers;
    if (contains(root, Opcode::runtime)) handovers.add(symbols, root);
    const std::set<MemoryId> own = declared_memories(root);
    for (const Handovers::Holder& holder : handovers.origins(written)) {
        if (const auto* share = std::get_if<Value>(&holder)) changes.shares.insert(*share);
        const auto* memory = std::get_if<MemoryId>(&holder);
        if (memory != nullptr && !own.contains(*memory)) changes.memories.insert(*memory);
    }
    return changes;
}

void fold_identities(Symbols& symbols, Function& host) {
    const Definitions definitions(host.body);
    Substitution answers;
    walk(host.body, [&](const Op& op) {
        if (op.code != Opcode::equal && op.code != Opcode::not_equal) return;
        const Op* a = definitions.of(op.operands[0]);
        const Op* b = definitions.of(op.operands[1]);
        if (a == nullptr || b == nullptr || !a->has(Call::array_identity) ||
            !b->has(Call::array_identity) ||
            std::ranges::count(symbols.memory(a->memory).aliases, b->memory) > 0)
            return;
        const bool truth = (a->memory == b->memory) == (op.code == Opcode::equal);
        answers[op.result()] =
            symbols.value_of(Constant::of_integer(Scalar::boolean, truth ? 1 : 0));
    });
    substitute(host.body, answers);
}

void collapse_views(Symbols& symbols, Function& host) {
    std::map<Value, int> uses;
    walk(host.body, [&](const Op& op) { for_each_use(op, [&](Value use) { ++uses[use]; }); });
    std::map<Value, MemoryId> shared;
    std::map<MemoryId, MemoryId> arrays;
    std::set<Value> spent;
    walk(host.body, [&](const Op& op) {
        if (op.has(Call::array_share) && uses[op.result()] == 1)
            shared[op.result()] = arrays.contains(op.memory) ? arrays.at(op.memory) : op.memory;
        if (!op.has(Call::array_adopt) || !shared.contains(op.operands[0])) return;
        const MemoryId array = arrays[op.memory] = shared.at(op.operands[0]);
        spent.insert(op.operands[0]);
        symbols.memory(array).is_untyped |= symbols.memory(op.memory).is_untyped;
        for (const MemoryId alias : std::vector(symbols.memory(op.memory).aliases))
            add_alias(symbols, array, alias);
    });
    erase_ops(host.body, [&](const Op& op) {
        if (op.has(Call::array_share)) return spent.contains(op.result());
        return (op.code == Opcode::declare || op.has(Call::array_adopt)) &&
               arrays.contains(op.memory);
    });
    // The passes take an access to be safe only if it has its array's own extents.
    std::map<std::pair<MemoryId, std::int64_t>, Value> extents;
    for (Op& root : host.body.ops) {
        if (root.code == Opcode::extent)
            extents.try_emplace({root.memory, root.number}, root.result());
        walk(root, [&](Op& op) {
            for (int i = 0; op.code == Opcode::declare && i < std::ssize(op.operands); ++i)
                extents[{op.memory, i}] = op.operands[i];
            if (!arrays.contains(op.memory)) return;
            op.memory = arrays.at(op.memory);
            for (int i = 0; op.rank == symbols.memory(op.memory).rank && i < op.rank; ++i)
                if (extents.contains({op.memory, i}))
                    op.operands[1 + op.rank + i] = extents.at({op.memory, i});
        });
    }
}

void check_writes(const Symbols& symbols, Scope scope) {
    const Lifetimes lifetimes(symbols, scope);
    for (const Op& root : scope) {
        for (const MemoryId memory : changes_of(symbols, root).memories) {
            if (lifetimes.lives.contains(memory)) continue;
            throw Refusal{root.where, "the function changes '" + symbols.memory(memory).name +
                                          "', which is declared outside it; change a copy"};
        }
    }
    std::set<MemoryId> used;
    for (const Op& root : scope) used.merge(used_memories(symbols, root));
    for (const auto& [write, time] : lifetimes.writes) {
        const Memory& memory = symbols.memory(write->memory);
        for (const MemoryId alias : memory.aliases) {
            const auto life = lifetimes.lives.find(alias);
            const bool is_alive = life == lifetimes.lives.end()
                                      ? used.contains(alias)
                                      : life->second.begin < time && time <= life->second.end;
            if (!is_alive) continue;
            throw Refusal{write->where, "'" + memory.name + "' may be the same array as '" +
                                            symbols.memory(alias).name +
                                            "', which is used after this write; reach the array by "
                                            "one name, and choose or swap that"};
        }
    }
}

void drop_clones(Symbols& symbols, Function& host, MemoryId first_new) {
    const Substitution originals = CloneDropper(symbols, host, first_new).originals;
    erase_ops(host.body, [&](const Op& op) {
        return op.has(Call::call_clone) && originals.contains(op.result());
    });
    substitute(host.body, originals);
    collapse_views(symbols, host);
}

void note_aliases(Symbols& symbols, const Function& host, MemoryId first_new) {
    Handovers handovers;
    std::set<MemoryId> arrays;
    for (const Op& root : host.body.ops) {
        handovers.add(symbols, root);
        for (const MemoryId memory : used_memories(symbols, root))
            if (symbols.memory(memory).space == Space::global) arrays.insert(memory);
    }
    std::map<Handovers::Holder, std::vector<MemoryId>> heirs;
    for (const MemoryId array : arrays) {
        for (const Handovers::Holder& origin : handovers.origins({array})) {
            for (const MemoryId other : heirs[origin])
                if (!(array < first_new)) add_alias(symbols, array, other);
            heirs[origin].push_back(array);
        }
    }
}

} // namespace bacon::passes::derive
