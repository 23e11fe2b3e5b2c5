// Keeps an element that a loop updates in a variable:
//     for (...) c[$row, $col] += x;
// becomes
//     t = c[$row, $col]; for (...) t += x; c[$row, $col] = t;
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

using Elements = std::map<MemoryId, Op>;

bool is_own_element(const Launch& launch, const analysis::Strides& strides, const Op& access) {
    const Values indices = address_of(access).indices;
    for (int axis = 0; axis < launch.rank; ++axis) {
        if (std::ranges::none_of(indices,
                                 [&](Value index) { return strides.form(index).follows(axis); }))
            return false;
    }
    return std::ranges::all_of(indices,
                               [&](Value index) { return strides.form(index).terms.empty(); });
}

bool is_same_element(const Symbols& symbols, const Op& a, const Op& b) {
    return a.rank == b.rank && accessed_type(symbols, a) == accessed_type(symbols, b) &&
           std::equal(a.operands.begin(), a.operands.begin() + 1 + 2 * a.rank, b.operands.begin());
}

/// An access to each array of which an instance of `body` touches only its own element.
Elements own_elements(const Symbols& symbols, const Launch& launch, const Region& body,
                      bool (*counts)(const Op&) = is_access) {
    const analysis::Strides strides(symbols, body);
    Elements elements;
    std::set<MemoryId> shared = chosen_arrays(symbols, body);
    walk(body, [&](const Op& op) {
        if (!counts(op)) return;
        const Op& first = elements.try_emplace(op.memory, op).first->second;
        if (!is_own_element(launch, strides, op) || !is_same_element(symbols, op, first))
            shared.insert(op.memory);
    });
    for (const MemoryId memory : shared) elements.erase(memory);
    return elements;
}

class Accumulator : public Rewriter {
  public:
    Accumulator(Symbols& symbols, const Launch& launch, Context& context)
        : Rewriter(symbols), context(context),
          elements(own_elements(symbols, launch, launch.fast->body)) {
        // The element is stored even if the loop left it alone, so no instance at the border may
        // be writing it either.
        const Elements everywhere = own_elements(symbols, launch, launch.general.body);
        walk(launch.fast->body, [&](const Op& op) {
            if (is_access(op) && !(op.in_bounds && everywhere.contains(op.memory)))
                elements.erase(op.memory);
        });
    }

    bool changed = false;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::loop && held.empty()) return visit_loop(std::move(op));
        const auto cell = is_access(op) ? held.find(op.memory) : held.end();
        if (cell == held.end()) return keep(std::move(op));
        if (op.code == Opcode::load) return replace(op.result(), cell->second.only());
        cell->second.set(data_of(op));
    }

    void visit_loop(Op loop) {
        if (analysis::is_escaped(loop) || contains(loop, Opcode::fault))
            return keep(std::move(loop));
        const Definitions inside(loop.regions.front());
        for (const MemoryId memory : written_memories(symbols, loop.regions.front())) {
            const auto element = elements.find(memory);
            if (element == elements.end()) continue;
            const Address address = address_of(element->second);
            const auto is_inside = [&](Value value) { return inside.has(value); };
            if (std::ranges::any_of(address.indices, is_inside) ||
                std::ranges::any_of(address.extents, is_inside))
                continue;
            const Value first = emit(in_bounds(make_access(Opcode::load, address)),
                                     accessed_type(symbols, element->second));
            (held[memory] = Cells(*this, {first})).set({first});
            context.notes.add(loop.where, Note::element_in_register, symbols.memory(memory).name);
            changed = true;
        }
        keep(std::move(loop));
        for (const auto& [memory, cell] : std::exchange(held, {})) {
            append(
                in_bounds(make_access(Opcode::store, address_of(elements.at(memory)), cell.get())));
        }
    }

    [[nodiscard]] static Op in_bounds(Op access) {
        access.in_bounds = true;
        return access;
    }

    Context& context;
    Elements elements;
    std::map<MemoryId, Cells> held;
};

} // namespace

void find_sole_writers(Symbols& symbols, Launch& launch, Context& context) {
    const Elements everywhere = own_elements(symbols, launch, launch.general.body, is_write);
    Region& body = launch.fast->body;
    const analysis::Dependence dependence(symbols, body);
    const auto mark = [&](Op& op) {
        if (op.code != Opcode::store || !op.in_bounds || !everywhere.contains(op.memory)) return;
        op.is_sole_writer = true;
        context.notes.add(op.where, Note::blended_store, symbols.memory(op.memory).name);
    };
    if (dependence.divergence(launch.fast->label) != 0) walk(body, mark);
    walk(body, [&](Op& op) {
        if (is_construct(op) && dependence.divergence(op.label) != 0) walk(op, mark);
    });
}

void accumulate(Symbols& symbols, Launch& launch, Context& context) {
    Accumulator accumulator(symbols, launch, context);
    accumulator.run(launch.fast->body);
    if (!accumulator.changed) return;
    promote(symbols, *launch.fast);
    fold(symbols, *launch.fast);
}

} // namespace bacon::passes
