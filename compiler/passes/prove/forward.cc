// An instance that reads back what it has just stored can use the value itself. If it then stores
// there again, one store will do.
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/access.hh"
#include "ir/cells.hh"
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

    /// Puts off each store until after the branches that may store there again.
    void join_stores(Region& region) {
        std::vector<Op>& ops = region.ops;
        for (std::size_t at = 0; at < ops.size(); ++at) {
            for (Region& inner : ops[at].regions) join_stores(inner);
            const std::size_t last = last_to_store_again(ops, at);
            if (last == at) continue;
            changed = true;
            Op store = ops[at];
            Cells value;
            const Region opening = this->region([&] { value = Cells(*this, data_of(store)); });
            for (std::size_t i = at; i <= last; ++i) {
                walk(ops[i], [&](Op& op) {
                    if (op.code == Opcode::store && is_same_element(symbols, store, op))
                        op = make_access(Opcode::store, start_of(value.memory()), data_of(op));
                });
            }
            const Region closing = this->region([&] {
                store.operands.back() = value.only();
                append(store);
            });
            ops.insert(ops.begin() + static_cast<long>(last) + 1, closing.ops.begin(),
                       closing.ops.end());
            ops.insert(ops.begin() + static_cast<long>(at), opening.ops.begin(), opening.ops.end());
        }
    }

  private:
    [[nodiscard]] std::size_t last_to_store_again(const std::vector<Op>& ops,
                                                  std::size_t at) const {
        const Op& store = ops[at];
        std::size_t last = at;
        if (store.code != Opcode::store || !store.in_bounds) return last;
        const auto stores_again = [&](const Op& op) {
            return op.code == Opcode::store && is_same_element(symbols, store, op);
        };
        const auto needs_it_made = [&](const Op& op) {
            if (is_access(op))
                return !stores_again(op) && symbols.memory(op.memory).space != Space::variable &&
                       may_overlap(store, op);
            return op.code == Opcode::fault || op.code == Opcode::loop ||
                   kind_of(op.code) == OpKind::effect;
        };
        for (std::size_t i = at + 1; i < ops.size() && !analysis::is_escaped(ops[i]) &&
                                     count_ops(ops[i], needs_it_made) == 0;
             ++i) {
            if (count_ops(ops[i], stores_again) > 0) last = i;
        }
        return last;
    }

    void visit(Op op) override {
        if (!op.regions.empty()) return visit_construct(std::move(op));
        if (op.code == Opcode::load) {
            if (const Op* last = last_store_to(op)) {
                changed = true;
                return replace(op.result(), last->operands.back());
            }
            if (type(op.result()).is_vector()) return load_in_parts(std::move(op));
        }
        forget_what_changes(op);
        if (op.code == Opcode::store && symbols.memory(op.memory).space == Space::global &&
            op.rank > 0)
            stores.push_back(op);
        append(std::move(op));
    }

    /// A processor stalls on a load of which only a part has just been stored.
    void load_in_parts(Op load) {
        const Type whole = type(load.result());
        std::vector<Op> parts;
        for (int i = 0; i < whole.width; ++i) {
            Op& part = parts.emplace_back(make_access(
                Opcode::load, displaced(*this, address_of(load), i * whole.scalar_bytes())));
            part.results = {symbols.new_value(whole.scalar)};
            part.in_bounds = load.in_bounds;
            part.where = load.where;
        }
        const auto is_stored = [&](const Op& part) { return last_store_to(part) != nullptr; };
        if (std::ranges::none_of(parts, is_stored)) return append(std::move(load));
        Values components;
        for (Op& part : parts) {
            const Value component = part.result();
            visit(std::move(part));
            components.push_back(current(component));
        }
        replace(load.result(), compose(components));
    }

    [[nodiscard]] const Op* last_store_to(const Op& load) const {
        const auto last = std::ranges::find_if(
            stores, [&](const Op& store) { return is_same_element(symbols, store, load); });
        return last == stores.end() ? nullptr : &*last;
    }

    void visit_construct(Op op) {
        const auto forget = [&] { walk(op, [&](const Op& inner) { forget_what_changes(inner); }); };
        if (op.code != Opcode::branch && op.code != Opcode::block) forget();
        const std::vector<Op> outside = stores;
        for (Region& inner : op.regions) {
            inner = rewritten(std::move(inner));
            stores = outside;
        }
        forget();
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
        if (are_other_fields(symbols, a, b)) return false;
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
    forwarder.join_stores(fast.body);
    return forwarder.changed;
}

} // namespace bacon::passes
