// Keeps an element that a loop updates in a variable:
//     for (...) c[$row, $col] += x;
// becomes
//     t = c[$row, $col]; for (...) t += x; c[$row, $col] = t;
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/access.hh"
#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// An access to each scalar or vector that is touched.
using Elements = std::map<MemoryId, std::vector<Op>>;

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

/// Whether they are other fields of one element, or other channels of one pixel.
bool are_other_parts(const Symbols& symbols, const analysis::Strides& strides, const Op& a,
                     const Op& b) {
    const auto [first, second] = std::pair(address_of(a), address_of(b));
    if (first.extents != second.extents || a.number != b.number) return false;
    if (!symbols.constant(first.offset) || !symbols.constant(second.offset)) return false;
    bool differ = are_other_fields(symbols, a, b);
    for (int i = 0; i < a.rank; ++i) {
        const analysis::Linear& one = strides.form(first.indices[i]);
        const analysis::Linear& other = strides.form(second.indices[i]);
        if (one == other) continue;
        if (!one.is_constant() || !other.is_constant()) return false;
        differ = true;
    }
    return differ;
}

/// The arrays of which an instance of `body` touches only its own element.
Elements own_elements(const Symbols& symbols, const Launch& launch, const Region& body,
                      bool (*counts)(const Op&) = is_access) {
    const analysis::Strides strides(symbols, body);
    Elements elements;
    std::set<MemoryId> shared = chosen_arrays(symbols, body);
    walk(body, [&](const Op& op) {
        if (!counts(op)) return;
        std::vector<Op>& parts = elements[op.memory];
        const auto is_same = [&](const Op& part) { return is_same_element(symbols, op, part); };
        if (std::ranges::any_of(parts, is_same)) return;
        const auto is_other = [&](const Op& part) {
            return are_other_parts(symbols, strides, op, part);
        };
        if (!is_own_element(launch, strides, op) || !std::ranges::all_of(parts, is_other))
            shared.insert(op.memory);
        parts.push_back(op);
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
            const bool is_plain = op.code == Opcode::load || op.code == Opcode::store;
            if (is_access(op) && !(is_plain && op.in_bounds && everywhere.contains(op.memory)))
                elements.erase(op.memory);
        });
    }

    bool changed = false;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::loop && held.empty()) return visit_loop(std::move(op));
        if (op.code == Opcode::fault) put_back();
        const auto cell = std::ranges::find_if(held, [&](const auto& entry) {
            return is_access(op) && is_same_element(symbols, op, *entry.first);
        });
        if (cell == held.end()) return keep(std::move(op));
        if (op.code == Opcode::load) return replace(op.result(), cell->second.only());
        cell->second.set(data_of(op));
    }

    void visit_loop(Op loop) {
        if (analysis::is_escaped(loop)) return keep(std::move(loop));
        const Definitions inside(loop.regions.front());
        for (const auto& [memory, parts] : elements) {
            for (const Op& part : parts) {
                const auto stores_it = [&](const Op& op) {
                    return is_write(op) && is_same_element(symbols, op, part);
                };
                const Address address = address_of(part);
                const auto is_inside = [&](Value value) { return inside.has(value); };
                if (count_ops(loop, stores_it) == 0 ||
                    std::ranges::any_of(address.indices, is_inside) ||
                    std::ranges::any_of(address.extents, is_inside))
                    continue;
                const Value first = emit(in_bounds(make_access(Opcode::load, address)),
                                         accessed_type(symbols, part));
                held.emplace_back(&part, Cells(*this, {first})).second.set({first});
                context.notes.add(loop.where, Note::element_in_register,
                                  symbols.memory(memory).name);
                changed = true;
            }
        }
        keep(std::move(loop));
        put_back();
        held.clear();
    }

    void put_back() {
        for (const auto& [part, cell] : held)
            append(in_bounds(make_access(Opcode::store, address_of(*part), cell.get())));
    }

    [[nodiscard]] static Op in_bounds(Op access) {
        access.in_bounds = true;
        return access;
    }

    Context& context;
    Elements elements;
    std::vector<std::pair<const Op*, Cells>> held;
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
