// for (k...) c[$row, $col] += ...;    becomes    t = c[$row, $col]; for (k...) t += ...; c[$row,
// $col] = t;
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/cells.hh"
#include "passes/launch.hh"
#include "passes/scalar.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Accumulator : public Rewriter {
  public:
    Accumulator(Kernel& kernel, const Plan& plan, Context& context)
        : Rewriter(kernel), context(context) {
        const analysis::Strides strides(kernel, *plan.fast);
        std::set<MemoryId> refused;
        walk(*plan.fast, [&](const Op& op) {
            if (!is_access(op)) return;
            const Op& first = elements.try_emplace(op.memory, op).first->second;
            if (!op.proved || !is_own_element(plan, strides, op) || !is_same(op, first))
                refused.insert(op.memory);
        });
        for (const MemoryId memory : refused) elements.erase(memory);
    }

    bool changed = false;

  private:
    [[nodiscard]] static bool is_own_element(const Plan& plan, const analysis::Strides& strides,
                                             const Op& access) {
        const Values indices = address_of(access).indices;
        for (int axis = 0; axis < plan.rank; ++axis) {
            if (std::ranges::none_of(
                    indices, [&](Value index) { return strides.form(index).follows(axis); }))
                return false;
        }
        return std::ranges::all_of(indices,
                                   [&](Value index) { return strides.form(index).terms.empty(); });
    }

    [[nodiscard]] Value accessed(const Op& access) const {
        return access.results.empty() ? access.operands.back() : access.result();
    }

    [[nodiscard]] bool is_same(const Op& a, const Op& b) const {
        return a.rank == b.rank && type(accessed(a)) == type(accessed(b)) &&
               std::equal(a.operands.begin(), a.operands.begin() + 1 + 2 * a.rank,
                          b.operands.begin());
    }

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
        for (const MemoryId memory : written_memories(loop.regions.front())) {
            const auto element = elements.find(memory);
            if (element == elements.end()) continue;
            const Address address = address_of(element->second);
            const auto is_inside = [&](Value value) { return inside.has(value); };
            if (std::ranges::any_of(address.indices, is_inside) ||
                std::ranges::any_of(address.extents, is_inside))
                continue;
            const Value first =
                emit(proved(make_access(Opcode::load, address)), type(accessed(element->second)));
            (held[memory] = Cells(*this, {first})).set({first});
            context.note(loop.where, "accumulate",
                         "an element of '" + kernel.memory(memory).name +
                             "' stays in a register during this loop");
            changed = true;
        }
        keep(std::move(loop));
        for (const auto& [memory, cell] : std::exchange(held, {})) {
            append(proved(make_access(Opcode::store, address_of(elements.at(memory)), cell.get())));
        }
    }

    [[nodiscard]] static Op proved(Op access) {
        access.proved = true;
        return access;
    }

    Context& context;
    std::map<MemoryId, Op> elements; ///< For arrays of which an instance touches only its own.
    std::map<MemoryId, Cells> held;
};

} // namespace

void accumulate(Kernel& kernel, Plan& plan, Context& context) {
    if (!plan.fast) return;
    Accumulator accumulator(kernel, plan, context);
    accumulator.run(*plan.fast);
    if (!accumulator.changed) return;
    as_kernel(kernel, *plan.fast, plan.label, [&] {
        promote(kernel);
        fold(kernel);
    });
}

} // namespace bacon::passes
