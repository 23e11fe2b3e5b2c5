#include "ir/rewriter.hh"
#include "passes/simplify/choices.hh"

namespace bacon::passes {

using namespace ir;
using analysis::takes_pointer;

namespace {

/// The pointers that a run resolves. Each includes those before it.
enum class Thoroughness { known, variables, all };

class Resolver : public Rewriter {
  public:
    Resolver(Symbols& symbols, const Function& function, Thoroughness thoroughness,
             ByAddress by_address = ByAddress::none)
        : Rewriter(symbols), pointees(symbols, function), thoroughness(thoroughness),
          by_address(by_address) {}

    /// Says whether any was resolved.
    bool resolve(Function& function) {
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
        return changed;
    }

  private:
    using Memories = std::set<MemoryId>;

    void visit(Op op) override {
        if (takes_pointer(op)) {
            // Before the op is copied, since nothing is known of a copy's pointers.
            visit_regions(op);
            return visit_use(std::move(op));
        }
        if (op.code == Opcode::memory_id && thoroughness == Thoroughness::all) {
            named[number_of(op.memory)] = op.memory;
            return replace(op.result(), number_of(op.memory));
        }
        if (op.code == Opcode::declare) {
            in_scope[op.memory] = op.operands;
            declared.push_back(op.memory);
        }
        if (op.code == Opcode::launch && by_address != ByAddress::none)
            return visit_launch(std::move(op));
        visit_regions(op);
        append(std::move(op));
    }

    void visit_regions(Op& op) {
        Choices* const outside = choices;
        // The host runs a reduction's operator too.
        if (op.code == Opcode::reduce) choices = nullptr;
        for (Region& inner : op.regions) {
            const std::size_t outer = declared.size();
            inner = rewritten(std::move(inner));
            for (; declared.size() > outer; declared.pop_back()) in_scope.erase(declared.back());
        }
        choices = outside;
    }

    void visit_launch(Op launch) {
        Choices own(*this, pointees, launch, in_scope, by_address);
        choices = &own;
        visit_regions(launch);
        choices = nullptr;
        prepend(launch.regions.front(), own.prologue());
        append(std::move(launch));
    }

    [[nodiscard]] Value number_of(MemoryId memory) {
        if (thoroughness == Thoroughness::all) return integer(symbols.memory(memory).id);
        return id_of(memory);
    }

    [[nodiscard]] bool may_name(const Op& op, MemoryId id) const {
        const Space space = symbols.memory(id).space;
        if (!in_scope.contains(id)) return false;
        if (is_write(op) && (space == Space::table || space == Space::argument)) return false;
        if (op.code == Opcode::runtime) return space == Space::global;
        if (op.code == Opcode::set_result) return space != Space::local && space != Space::table;
        return !is_access(op) || (space == Space::list) == (op.code == Opcode::push);
    }

    /// Whether the op concerns a fixed place that lies inside each of some plain variables.
    [[nodiscard]] bool is_in_variables(const Op& op, const Memories& memories) const {
        std::int64_t end = 0;
        if (op.code == Opcode::load || op.code == Opcode::store) {
            const std::int64_t offset = symbols.integer(op.operands.front()).value_or(-1);
            if (op.rank > 0 || offset < 0 || offset > INT32_MAX) return false;
            const Type accessed = type(op.code == Opcode::load ? op.result() : op.operands[1]);
            end = offset + accessed.width * accessed.scalar_bytes();
        } else if (op.code != Opcode::byte_size) {
            return false;
        }
        return !memories.empty() && std::ranges::all_of(memories, [&](MemoryId id) {
            const Memory& memory = symbols.memory(id);
            return memory.space == Space::variable && memory.rank == 0 &&
                   end <= memory.element_bytes;
        });
    }

    void visit_use(Op op) {
        const Value id = op.operands.back();
        // The last run has turned ids into constants by the time that it meets their uses.
        auto [memories, may_be_null, is_traced] =
            named.contains(id) ? analysis::Targets{{named.at(id)}} : pointees.of(op);
        // An array that has left its scope lives on in a view, which is yet to be made.
        const auto lives_on = [&](MemoryId m) {
            return symbols.memory(m).space == Space::global && !in_scope.contains(m);
        };
        if (thoroughness != Thoroughness::all && std::ranges::any_of(memories, lives_on))
            return append(std::move(op));
        const bool may_stray =
            std::erase_if(memories, [&](MemoryId m) { return !may_name(op, m); }) > 0;
        const bool is_known =
            memories.size() == 1 && (is_access(op) || !(may_be_null || may_stray));
        const bool in_variables = is_traced && is_in_variables(op, memories);
        if (!is_known && thoroughness != Thoroughness::all &&
            !(thoroughness == Thoroughness::variables && in_variables))
            return append(std::move(op));
        changed = true;
        const MemoryId stand_in =
            choices != nullptr ? choices->take_arrays(op, memories) : MemoryId{};
        op.operands.pop_back();
        if (is_known) return replace(op.results, use_directly(op, *memories.begin()));
        if (op.code == Opcode::byte_size) {
            const Value rest = choices != nullptr && !is_traced ? choices->take_sizes(id, memories)
                                                                : zero(Scalar::i64);
            return replace(op.result(), select_from_each(op, id, memories, rest));
        }
        if (op.code == Opcode::load && in_variables)
            return replace(op.result(), select_from_each(op, id, memories, {}));
        replace(op.results, try_each(op, id, memories.begin(), memories.end(), [&] {
                    return stand_in ? use_address(op, id, stand_in, may_stray)
                                    : zeros_like(op.results);
                }));
    }

    /// For an op that is safe on every one. Without `rest`, the id must be one of theirs.
    [[nodiscard]] Value select_from_each(const Op& op, Value id, const Memories& memories,
                                         Value rest) {
        for (const MemoryId memory : memories) {
            const Value own = use_directly(op, memory).front();
            rest = rest ? select(equal(id, number_of(memory)), own, rest) : own;
        }
        return rest;
    }

    Values try_each(const Op& op, Value id, Memories::const_iterator next,
                    Memories::const_iterator end, const std::function<Values()>& otherwise) {
        if (next == end) return otherwise();
        return branch(
            equal(id, number_of(*next)), [&](Label) { return use_directly(op, *next); },
            [&](Label) { return try_each(op, id, std::next(next), end, otherwise); });
    }

    Values use_address(Op op, Value id, MemoryId stand_in, bool may_stray) {
        const auto start_of = [&](Value array) {
            return emit({.code = Opcode::start, .operands = {array}}, Scalar::i64);
        };
        const Value start = start_of(id);
        const auto use = [&](Label) {
            op.operands.front() = add(start, convert(op.operands.front(), Scalar::i64));
            return use_directly(op, stand_in);
        };
        if (!may_stray) return use({});
        return branch(
            equal(start, start_of(integer(0))), [&](Label) { return zeros_like(op.results); }, use);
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
        append(std::move(op));
        return results;
    }

    [[nodiscard]] Value byte_size(MemoryId id) {
        const Memory& memory = symbols.memory(id);
        if (memory.space == Space::table) return integer(std::ssize(memory.contents), Scalar::i64);
        return bytes_of(id, in_scope.at(id));
    }

    analysis::Pointees pointees;
    Thoroughness thoroughness;
    ByAddress by_address;
    Choices* choices = nullptr;
    Scope in_scope;
    std::vector<MemoryId> declared;
    std::map<Value, MemoryId> named;
    bool changed = false;
};

bool resolve_some(Symbols& symbols, Function& function, Thoroughness thoroughness) {
    return count_ops(function.body, takes_pointer) > 0 &&
           Resolver(symbols, function, thoroughness).resolve(function);
}

} // namespace

bool resolve_known_pointers(Symbols& symbols, Function& function) {
    return resolve_some(symbols, function, Thoroughness::known);
}

bool resolve_chosen_variables(Symbols& symbols, Function& function) {
    return resolve_some(symbols, function, Thoroughness::variables);
}

void resolve_pointers(Symbols& symbols, Function& function, ByAddress which) {
    number_memories(symbols, function);
    Resolver(symbols, function, Thoroughness::all, which).resolve(function);
}

} // namespace bacon::passes
