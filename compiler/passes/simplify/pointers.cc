#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

#include <unordered_set>

namespace bacon::passes {

using namespace ir;

namespace {

bool takes_pointer(const Op& op) {
    return !op.memory && (is_access(op) || op.code == Opcode::byte_size ||
                          (op.code == Opcode::set_result && !op.operands.empty()));
}

/// Follows memory ids through selects and constructs.
class Pointees {
  public:
    Pointees(const Symbols& symbols, const Function& function) : symbols(symbols) {
        survey(function.body);
    }

    /// The memories that `id` may name, and whether it may also name none.
    [[nodiscard]] std::pair<std::set<MemoryId>, bool> of(Value id) const {
        std::set<MemoryId> found;
        bool may_be_null = false;
        std::unordered_set<Value> seen{id};
        for (Values pending{id}; !pending.empty();) {
            const Value value = pending.back();
            pending.pop_back();
            if (const auto memory = ids.find(value); memory != ids.end()) {
                found.insert(memory->second);
            } else if (const auto merged = merges.find(value); merged != merges.end()) {
                for (const Value source : merged->second) {
                    if (seen.insert(source).second) pending.push_back(source);
                }
            } else if (symbols.constant(value)) {
                may_be_null = true;
            } else {
                return {all, true};
            }
        }
        return {found, may_be_null};
    }

  private:
    void merge(const Values& targets, const Values& sources) {
        for (std::size_t i = 0; i < targets.size(); ++i) merges[targets[i]].push_back(sources[i]);
    }

    void survey(const Region& region) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::memory_id) all.insert(ids[op.result()] = op.memory);
            if (op.code == Opcode::select) merges[op.result()] = {op.operands[1], op.operands[2]};
            if (op.code == Opcode::loop) merge(op.regions.front().parameters, op.operands);
            if (op.code == Opcode::repeat) merge(region.parameters, op.operands);
            if (op.code == Opcode::exit) merge(results[op.label], op.operands);
            if (is_construct(op)) results[op.label] = op.results;
            for (const Region& inner : op.regions) survey(inner);
        }
    }

    const Symbols& symbols;
    std::unordered_map<Value, MemoryId> ids;
    std::unordered_map<Value, Values> merges;
    std::unordered_map<Label, Values> results;
    std::set<MemoryId> all;
};

class Resolver : public Rewriter {
  public:
    Resolver(Symbols& symbols, const Function& function, bool is_final)
        : Rewriter(symbols), pointees(symbols, function), is_final(is_final) {}

    bool changed = false;

    void resolve(Function& function) {
        Region resolved = region([&] {
            for (MemoryId id{0}; id.index < std::ssize(symbols.memories); ++id.index) {
                const Memory& memory = symbols.memory(id);
                if (memory.parameter < 0 && memory.space != Space::table) continue;
                Values& extents = in_scope[id];
                for (int i = 0; i < memory.rank && memory.space == Space::global; ++i) {
                    extents.push_back(
                        emit({.code = Opcode::extent, .memory = id, .number = i}, Scalar::i32));
                }
            }
            splice(std::move(function.body.ops));
        });
        function.body.ops = std::move(resolved.ops);
    }

  private:
    void visit(Op op) override {
        if (takes_pointer(op)) return visit_use(std::move(op));
        if (op.code == Opcode::memory_id && is_final) return replace(op.result(), id_of(op.memory));
        if (op.code == Opcode::declare) {
            in_scope[op.memory] = op.operands;
            declared.push_back(op.memory);
        }
        for (Region& inner : op.regions) {
            const std::size_t outer = declared.size();
            inner = rewritten(std::move(inner));
            for (; declared.size() > outer; declared.pop_back()) in_scope.erase(declared.back());
        }
        append(std::move(op));
    }

    [[nodiscard]] Value id_of(MemoryId memory) { return integer(memory.index + 1); }

    [[nodiscard]] bool may_name(const Op& op, MemoryId id) const {
        const Space space = symbols.memory(id).space;
        if (!in_scope.contains(id)) return false;
        if (is_write(op) && (space == Space::table || space == Space::argument)) return false;
        if (op.code == Opcode::set_result) return space != Space::local && space != Space::table;
        return !is_access(op) || (space == Space::list) == (op.code == Opcode::push);
    }

    void visit_use(Op op) {
        const Value id = op.operands.back();
        auto [memories, may_be_null] = pointees.of(id);
        // The final pass has turned ids into constants by the time that it meets their uses.
        if (const auto number = symbols.integer(id); number > 0) {
            memories = {MemoryId{static_cast<int>(*number) - 1}};
            may_be_null = false;
        }
        if (std::erase_if(memories, [&](MemoryId m) { return !may_name(op, m); }) > 0) {
            may_be_null = true;
        }
        const bool is_known = memories.size() == 1 && (!may_be_null || is_access(op));
        if (!is_known && !is_final) return keep(std::move(op));
        changed = true;
        op.operands.pop_back();
        replace(op.results, is_known ? use_directly(op, *memories.begin())
                                     : try_each(op, id, memories.begin(), memories.end()));
    }

    using Candidate = std::set<MemoryId>::const_iterator;

    Values try_each(const Op& op, Value id, Candidate next, Candidate end) {
        if (next == end) return zeros_like(op.results);
        return branch(
            equal(id, id_of(*next)), [&](Label) { return use_directly(op, *next); },
            [&](Label) { return try_each(op, id, std::next(next), end); });
    }

    Values use_directly(Op op, MemoryId memory) {
        if (op.code == Opcode::byte_size) return {byte_size(memory)};
        op.memory = memory;
        // A pointer to one field may run on into the next.
        if (is_access(op) && type(op.operands.front()) == Scalar::i64)
            symbols.memory(memory).is_untyped = true;
        Substitution fresh;
        op = clone(symbols, std::move(op), fresh);
        Values results = op.results;
        keep(std::move(op));
        return results;
    }

    [[nodiscard]] Value byte_size(MemoryId id) {
        const Memory& memory = symbols.memory(id);
        if (memory.space == Space::table) return integer(std::ssize(memory.contents), Scalar::i64);
        return bytes_of(id, in_scope.at(id));
    }

    Pointees pointees;
    bool is_final;
    std::map<MemoryId, Values> in_scope; ///< With their extents.
    std::vector<MemoryId> declared;
};

} // namespace

bool resolve_known_pointers(Symbols& symbols, Function& function) {
    if (count_ops(function.body, takes_pointer) == 0) return false;
    Resolver resolver(symbols, function, false);
    resolver.resolve(function);
    return resolver.changed;
}

void resolve_pointers(Symbols& symbols, Function& function) {
    Resolver(symbols, function, true).resolve(function);
}

} // namespace bacon::passes
