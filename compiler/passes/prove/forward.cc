// An instance that reads back what it has just stored can use the value itself.
#include "analysis/linear.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Forwarder : public Rewriter {
  public:
    Forwarder(Symbols& symbols, Region body)
        : Rewriter(symbols), before(std::move(body)), strides(symbols, before) {}

    bool changed = false;

  private:
    void visit(Op op) override {
        if (!op.regions.empty()) return visit_construct(std::move(op));
        if (op.code == Opcode::load) {
            const auto last = std::ranges::find_if(stores, [&](const Op& store) {
                return is_same_place(store, op) &&
                       address_of(store).extents == address_of(op).extents &&
                       accessed_type(symbols, store) == type(op.result());
            });
            if (last != stores.end()) {
                changed = true;
                return replace(op.result(), last->operands.back());
            }
        }
        forget_what_changes(op);
        if (op.code == Opcode::store && symbols.memory(op.memory).space == Space::global &&
            op.rank > 0)
            stores.push_back(op);
        append(std::move(op));
    }

    void visit_construct(Op op) {
        walk(op, [&](const Op& inner) { forget_what_changes(inner); });
        const std::vector<Op> outside = stores;
        for (Region& inner : op.regions) {
            inner = rewritten(std::move(inner));
            stores = outside;
        }
        append(std::move(op));
    }

    void forget_what_changes(const Op& op) {
        if (is_write(op))
            std::erase_if(stores, [&](const Op& store) { return may_overlap(store, op); });
    }

    [[nodiscard]] bool may_overlap(const Op& a, const Op& b) const {
        if (a.memory != b.memory)
            return !symbols.memory(a.memory).choices.empty() ||
                   !symbols.memory(b.memory).choices.empty() ||
                   (symbols.memory(a.memory).parameter >= 0 &&
                    symbols.memory(b.memory).parameter >= 0);
        if (a.number != b.number || address_of(a).extents != address_of(b).extents ||
            !a.in_bounds || !b.in_bounds)
            return true;
        for (int i = 1; i <= a.rank; ++i) {
            const analysis::Linear gap =
                strides.form(a.operands[i]).plus(strides.form(b.operands[i]), -1);
            if (gap.is_constant() && gap.constant != 0) return false;
        }
        return true;
    }

    const Region before;
    const analysis::Strides strides;
    std::vector<Op> stores; ///< Whose values are still there.
};

} // namespace

bool forward_stores(Symbols& symbols, Function& fast) {
    Forwarder forwarder(symbols, fast.body);
    forwarder.run(fast.body);
    return forwarder.changed;
}

} // namespace bacon::passes
