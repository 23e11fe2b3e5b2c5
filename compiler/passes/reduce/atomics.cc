// Cores that count into one array pass its cache lines about. If no instance looks at the counts,
// each core can keep its own.
#include "ir/rewriter.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

std::optional<Combiner> combiner_for(Atomic atomic) {
    switch (atomic) {
    case Atomic::add:
    case Atomic::sub: return Combiner::add;
    case Atomic::min: return Combiner::minimum;
    case Atomic::max: return Combiner::maximum;
    case Atomic::bit_and: return Combiner::bit_and;
    case Atomic::bit_or: return Combiner::bit_or;
    case Atomic::bit_xor: return Combiner::bit_xor;
    default: return std::nullopt;
    }
}

/// The arrays that only atomics of one kind touch, whose results nothing uses.
std::set<MemoryId> combined_arrays(const Symbols& symbols, const Region& body) {
    std::set<Value> used;
    walk(body, [&](const Op& op) { for_each_use(op, [&](Value use) { used.insert(use); }); });
    std::map<MemoryId, std::pair<Combiner, Scalar>> kinds;
    std::set<MemoryId> others = chosen_arrays(symbols, body);
    walk(body, [&](const Op& op) {
        if (!is_access(op)) return;
        const Memory& memory = symbols.memory(op.memory);
        const auto combiner =
            op.code == Opcode::atomic ? combiner_for(op.get<Atomic>()) : std::nullopt;
        if (combiner && !used.contains(op.result()) && memory.space == Space::global &&
            memory.choices.empty() &&
            memory.element_bytes == symbols.type(op.result()).scalar_bytes()) {
            const std::pair kind(*combiner, symbols.type(op.result()).scalar);
            if (kinds.emplace(op.memory, kind).first->second == kind) return;
        }
        others.insert(op.memory);
    });
    std::set<MemoryId> arrays;
    for (const auto& [array, kind] : kinds) {
        if (!others.contains(array)) arrays.insert(array);
    }
    return arrays;
}

class AtomicCombiner : public Rewriter {
  public:
    AtomicCombiner(Symbols& symbols, const Region& body, Notes& notes)
        : Rewriter(symbols), arrays(combined_arrays(symbols, body)), notes(notes) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::atomic || !arrays.contains(op.memory)) return keep(std::move(op));
        where = op.where;
        notes.add(where, Note::atomic_as_reduction, symbols.memory(op.memory).name);
        const Combiner combiner = *combiner_for(op.get<Atomic>());
        Value value = data_of(op).front();
        if (op.has(Atomic::sub)) value = apply(Opcode::negate, {value});
        Op reduce = make_access(Opcode::reduce, address_of(op), {value});
        reduce.offsets = {0};
        reduce.attribute = Operator{.name = name_of(combiner), .was_atomic = true};
        reduce.label = symbols.new_label();
        const Values pair{symbols.new_value(type(value)), symbols.new_value(type(value))};
        reduce.regions = {region_of(
            reduce.label, [&](Label) { return Values{apply(opcode_of(combiner), pair)}; })};
        reduce.regions.front().parameters = pair;
        append(std::move(reduce));
    }

    std::set<MemoryId> arrays;
    Notes& notes;
};

} // namespace

void combine_atomics(Symbols& symbols, Launch& launch, Context& context) {
    if (launch.group.empty() && contains(launch.general.body, Opcode::atomic))
        AtomicCombiner(symbols, launch.general.body, context.notes).run(launch.general.body);
}

} // namespace bacon::passes
