// Makes it plain which element an instance works on.
#include "analysis/slice.hh"
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/derive/accesses.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes::derive {
namespace {

class ElementCacher : public Rewriter {
  public:
    ElementCacher(Symbols& symbols, const Activity& activity)
        : Rewriter(symbols), activity(activity) {}

  private:
    struct Cache {
        Address element;
        MemoryId variable;
        Value exists;
        std::map<std::int64_t, Scalar> used, stored; ///< By offset.
    };

    void visit(Op op) override {
        if (op.code == Opcode::launch) return visit_launch(std::move(op));
        const auto cache = caches.find(op.memory);
        if (cache != caches.end()) {
            Op access =
                make_access(op.code, {cache->second.variable, {}, op.operands[0]}, data_of(op));
            access.results = op.results;
            op = std::move(access);
        }
        keep(std::move(op));
    }

    /// Whether each instance reads back one element of its own, which is known from the start.
    [[nodiscard]] bool suits(const Accesses& accesses, const Accesses::List& all) const {
        const Op& first = *all.front();
        const Values indices = address_of(first).indices;
        const auto is_alike = [&](const Op* op) {
            return (op->code == Opcode::load || op->code == Opcode::store) &&
                   symbols.constant(op->operands[0]) && address_of(*op).indices == indices;
        };
        const auto reads_back = [&](const Op* op) {
            return op->code == Opcode::load && accesses.may_see_any_store(*op);
        };
        return first.rank > 0 && symbols.memory(first.memory).space == Space::global &&
               std::ranges::all_of(all, is_alike) && std::ranges::any_of(all, reads_back) &&
               accesses.are_apart(all) &&
               analysis::sources_of(
                   symbols, accesses.definitions,
                   {first.operands.begin(), first.operands.begin() + 1 + 2L * first.rank})
                   .opaque.empty();
    }

    [[nodiscard]] Cache open(const Op& launch, const Accesses& accesses,
                             const Accesses::List& all) {
        Cache cache{address_of(*all.front())};
        cache.element.offset = integer(0);
        cache.exists = boolean(true);
        Substitution known;
        for (std::size_t i = 0; i < cache.element.indices.size(); ++i) {
            Value& index = cache.element.indices[i];
            Value& extent = cache.element.extents[i];
            const Op* axis = accesses.definitions.of(index, Opcode::axis);
            const bool is_inside = axis != nullptr && launch.operands[axis->number] == extent;
            for (Value* part : {&index, &extent})
                *part = analysis::recompute(*this, accesses.definitions, *part, known);
            if (!is_inside)
                cache.exists = both(cache.exists, apply(Opcode::in_range, {index, extent}));
        }
        for (const Op* access : all) {
            const Type moved = accessed_type(symbols, *access);
            for (int i = 0; i < moved.width; ++i) {
                const std::int64_t offset =
                    *symbols.integer(access->operands[0]) + i * moved.scalar_bytes();
                cache.used[offset] = moved.scalar;
                if (access->code == Opcode::store) cache.stored[offset] = moved.scalar;
            }
        }
        cache.variable =
            symbols.add({.name = symbols.memory(cache.element.memory).name,
                         .element_bytes = static_cast<int>(cache.element.element_bytes)});
        declare(cache.variable);
        when(cache.exists, [&] {
            for (const auto& [offset, scalar] : cache.used)
                store(start_of(cache.variable, offset),
                      load(displaced(*this, cache.element, offset), scalar));
        });
        return cache;
    }

    void visit_launch(Op launch) {
        if (!activity.of(launch) || uses_groups(symbols, launch.regions.front()))
            return append(std::move(launch));
        const Accesses accesses(symbols, launch);
        Region prologue = region([&] {
            for (const auto& [memory, all] : accesses.by_memory)
                if (suits(accesses, all)) caches.emplace(memory, open(launch, accesses, all));
        });
        if (caches.empty()) return append(std::move(launch));
        Op body{.code = Opcode::block,
                .regions = {rewritten(std::move(launch.regions.front()))},
                .label = std::exchange(launch.label, symbols.new_label())};
        launch.regions.front() = region_of(launch.label, [&](Label) {
            append(std::move(body));
            for (const auto& [memory, cache] : std::exchange(caches, {})) close(cache);
            return Values{};
        });
        prepend(launch.regions.front(), std::move(prologue));
        append(std::move(launch));
    }

    void close(const Cache& cache) {
        when(cache.exists, [&] {
            for (const auto& [offset, scalar] : cache.stored)
                store(displaced(*this, cache.element, offset),
                      load(start_of(cache.variable, offset), scalar));
        });
    }

    const Activity& activity;
    std::map<MemoryId, Cache> caches;
};

} // namespace

void index_references(Symbols& symbols, Region& scope) {
    const Definitions definitions(scope);
    const std::map<MemoryId, Values> declared = declarations_in(scope.ops);
    walk(scope, [&](Op& op) {
        if (!is_access(op) || op.rank > 0 || !declared.contains(op.memory)) return;
        const Memory& memory = symbols.memory(op.memory);
        if (memory.space != Space::global || memory.rank != 1) return;
        Value start = op.operands.front();
        std::int64_t offset = 0;
        if (const Op* sum = definitions.of(start, Opcode::add);
            sum && symbols.constant(sum->operands[1])) {
            start = sum->operands[0];
            offset = *symbols.integer(sum->operands[1]);
        }
        const Op* product = definitions.of(start, Opcode::multiply);
        const Op* widening =
            product ? definitions.of(product->operands[0], Opcode::convert) : nullptr;
        const Type moved = accessed_type(symbols, op);
        if (!widening || symbols.type(widening->operands[0]) != Scalar::i32 || offset < 0 ||
            symbols.integer(product->operands[1]) != memory.element_bytes ||
            offset + moved.scalar_bytes() * moved.width > memory.element_bytes)
            return;
        const Address address{.memory = op.memory,
                              .offset = symbols.value_of(Constant::of_integer(Scalar::i32, offset)),
                              .indices = widening->operands,
                              .extents = declared.at(op.memory),
                              .element_bytes = memory.element_bytes};
        op.operands = make_access(op.code, address, data_of(op)).operands;
        op.rank = 1;
        op.number = address.element_bytes;
    });
}

void cache_elements(Symbols& symbols, Region& scope, const Activity& activity) {
    ElementCacher(symbols, activity).run(scope);
}

} // namespace bacon::passes::derive
