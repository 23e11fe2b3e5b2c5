// The stages of taking derivatives, in their order.
#include "passes/derivative_pipeline.hh"

#include "ir/rewriter.hh"
#include "messages/diagnostics.hh"
#include "passes/derive/arrays.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes {

using namespace derive;

namespace {

/// Drops the terms that are zero from sums of adjoints, the tests of shares that cannot be 0, and
/// at the end the marks of derivatives.
class Tidier : public Rewriter {
  public:
    Tidier(Symbols& symbols, const Function& host)
        : Rewriter(symbols), is_done(!contains(host.body, Opcode::slope)) {}

  private:
    void visit(Op op) override {
        if (op.code == Opcode::add && op.has(Order::any)) {
            const Value none = zero(type(op.result()));
            if (op.operands[0] == none) return replace(op.result(), op.operands[1]);
            if (op.operands[1] == none) return replace(op.result(), op.operands[0]);
        }
        if (op.has(Call::array_share)) shares.insert(op.result());
        if (op.code == Opcode::not_equal && shares.contains(op.operands[0]) &&
            op.operands[1] == zero(Scalar::i64))
            return replace(op.result(), boolean(true));
        if (is_done && op.code == Opcode::follow) return replace(op.result(), op.operands[0]);
        // Its function never ends, so its `slope` is gone.
        if (is_done && op.code == Opcode::vary) return replace(op.results, op.operands);
        keep(std::move(op));
    }

    bool is_done;
    std::set<Value> shares;
};

/// The leave to regroup a sum is of use only in a loop, and elsewhere hinders fusion.
void settle_order(Region& region) {
    for (Op& op : region.ops) {
        if (op.code == Opcode::add) op.attribute = {};
        if (op.code == Opcode::loop && !contains(op, Opcode::launch)) continue;
        for (Region& inner : op.regions) settle_order(inner);
    }
}

class Differentiator {
  public:
    Differentiator(Kernel& kernel, Context& context)
        : symbols(kernel.symbols), host(kernel.host), context(context),
          runner(kernel, symbols, context), first_new{static_cast<int>(symbols.memories.size())} {}

    void run() {
        fold_identities(symbols, host);
        runner.run("fold", fold, host);
        collapse_views(symbols, host);
        do {
            take_derivative();
            runner.check("derive", host);
            clean();
        } while (contains(host.body, Opcode::slope));
        if (!has_reversed) return;
        trim();
        if (context.allows(Optimisation::gathers))
            runner.run("gathers", gather_sums, host, std::cref(reversal), std::ref(context.notes));
        clean();
        trim();
        merge_guards(symbols, host);
        drop_clones(symbols, host, first_new);
        settle_order(host.body);
        note_aliases(symbols, host, first_new);
        runner.check("gathers", host);
    }

  private:
    using Change = std::function<void(Region& scope, Region& rest)>;

    /// Changes the first scope that has no other inside it. Says whether there was one.
    static bool take_innermost(Region& region, const Change& change) {
        std::vector<Op>& ops = region.ops;
        auto start = ops.end();
        for (auto op = ops.begin(); op != ops.end(); ++op) {
            for (Region& inner : op->regions)
                if (take_innermost(inner, change)) return true;
            if (op->code == Opcode::vary) start = op;
            if (op->code != Opcode::slope) continue;
            Region scope{.ops = {std::move_iterator(start), std::move_iterator(op + 1)}};
            Region rest{.ops = {std::move_iterator(op + 1), std::move_iterator(ops.end())}};
            ops.erase(start, ops.end());
            change(scope, rest);
            for (Region* part : {&scope, &rest})
                std::ranges::move(part->ops, std::back_inserter(ops));
            return true;
        }
        return false;
    }

    /// Forward mode costs as much again for each input, but needs no checkpoints.
    [[nodiscard]] static bool suits_forward_mode(const Region& scope) {
        const Op& slope = scope.ops.back();
        return std::ssize(slope.operands) == slope.number && !contains(scope, Opcode::launch) &&
               !contains(scope, Opcode::runtime);
    }

    void take_derivative() {
        bool is_done = true;
        take_innermost(host.body, [&](Region& scope, Region&) {
            is_done = suits_forward_mode(scope);
            if (is_done) return push_tangents(symbols, scope);
            check_writes(symbols, scope.ops);
            index_references(symbols, scope);
        });
        if (is_done) return;
        for (const auto prepare : {cache_elements, revisit_winners, elect_writers}) {
            take_innermost(host.body, [&](Region& scope, Region&) {
                prepare(symbols, scope, Activity(symbols, scope.ops));
            });
            runner.run("promote", promote, host);
        }
        take_innermost(host.body, [&](Region& scope, Region& rest) {
            pull_adjoints(symbols, scope, rest, reversal);
        });
        has_reversed = true;
    }

    void clean() {
        for (int size = 0; size != size_of(host.body);) {
            size = size_of(host.body);
            runner.run("promote", promote, host);
            Tidier(symbols, host).run(host.body);
            remove_dead_code(symbols, host, first_new, reversal);
            collapse_views(symbols, host);
            runner.run("fold", fold, host);
            runner.run("hoist", hoist, host);
        }
    }

    void trim() {
        trim_adjoints(symbols, host, reversal);
        clean();
    }

    Symbols& symbols;
    Function& host;
    Context& context;
    Runner runner;
    MemoryId first_new;
    Reversal reversal;
    bool has_reversed = false;
};

} // namespace

bool has_derivatives(const Function& host) { return contains(host.body, Opcode::vary); }

void differentiate(Kernel& kernel, Context& context) try {
    Differentiator(kernel, context).run();
} catch (const Refusal& refusal) {
    context.diagnostics.report(refusal.where, Message::not_differentiable, refusal.reason);
    throw Stop{};
}

} // namespace bacon::passes
