// A lane that leaves a divergent construct is parked until the construct ends. The lanes still
// active are never none: whoever takes the last of them away jumps to where others are waiting.
#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Masker : public Rewriter {
  public:
    Masker(Symbols& symbols, Function& function)
        : Rewriter(symbols), function(function), dependence(symbols, function.body) {
        const Definitions definitions(function.body);
        walk(function.body, [&](const Op& op) {
            if (op.code == Opcode::load && is_safe_for_all_lanes(op, definitions))
                unmasked.insert(op.result());
            if (op.code != Opcode::bit_and) return;
            for (const int side : {0, 1}) {
                if (!varies(op.operands[side]))
                    half_uniform[op.result()] = {op.operands[side], op.operands[1 - side]};
            }
        });
    }

    void rewrite() {
        Region masked = region([&] {
            active = Cells(*this, {boolean(true)});
            active.set({boolean(true)});
            splice(std::move(function.body.ops));
        });
        function.body.ops = std::move(masked.ops);
    }

  private:
    /// A divergent construct that is being rewritten.
    struct Target {
        Cells results;
        Cells parked;
        int loop_depth = 0;
        bool has_results = false; ///< Whether some lanes may already have left theirs.
    };

    /// A proof about a loop's counter says nothing of lanes that have left the loop.
    [[nodiscard]] bool is_safe_for_all_lanes(const Op& load, const Definitions& definitions) const {
        if (dependence.of(load.operands) == 0) return true;
        if (!load.in_bounds) return false;
        const auto opaque = analysis::sources_of(symbols, definitions, load.operands).opaque;
        return dependence.of(Values(opaque.begin(), opaque.end())) == 0;
    }

    /// The dependence was found before any value was replaced.
    [[nodiscard]] bool varies(Value value) const {
        return dependence.of(value) != 0 || blended.contains(value);
    }

    void visit(Op op) override {
        if (is_access(op) || op.code == Opcode::runtime || op.code == Opcode::per_lane) {
            if (op.code != Opcode::load || !unmasked.contains(op.result())) op.mask = active.only();
            update_uses(op);
            return append(std::move(op));
        }
        if (op.code == Opcode::fault) return exit(function.label);
        if (op.code == Opcode::exit && targets.contains(op.label)) return park(op);
        if (is_construct(op) && dependence.divergence(op.label) != 0)
            return linearise(std::move(op));
        const int loops = op.code == Opcode::loop ? 1 : 0;
        loop_depth += loops;
        keep(std::move(op));
        loop_depth -= loops;
    }

    [[nodiscard]] bool must_blend(const Target& target) const {
        return target.has_results || loop_depth > target.loop_depth;
    }

    void park(const Op& leaving) {
        Target& target = targets.at(leaving.label);
        const Value lanes = active.only();
        Values results = leaving.operands;
        if (must_blend(target)) {
            // Lanes that pass a guard may take its results too: their own exit will overwrite them.
            const Values others = target.results.get();
            for (std::size_t i = 0; i < results.size(); ++i)
                results[i] = select(at_guard ? at_guard : lanes, results[i], others[i]);
        }
        target.has_results = true;
        target.results.set(results);
        target.parked.set({either(target.parked.only(), lanes)});
        exit(resume);
    }

    /// Rewrites `ops` in a block, whose end is where the next lanes are waiting.
    void run_until_empty(const std::function<void()>& fill) {
        const Label outer = resume;
        block([&](Label label) {
            resume = label;
            fill();
            return Values{};
        });
        resume = outer;
    }

    void give_up_if_empty() {
        when(invert(any(active.only())), [&] { exit(resume ? resume : function.label); });
    }

    void linearise(Op&& construct) {
        const bool is_varying_branch =
            construct.code == Opcode::branch && varies(construct.operands.front());
        const auto leaving = analysis::leaving_side(construct);
        if (is_varying_branch && leaving && construct.results.empty())
            return linearise_guard(std::move(construct), *leaving);
        const bool loses_lanes = analysis::is_escaped(construct);
        const Label label = construct.label;
        const Values results = std::exchange(construct.results, {});
        const Value entered = active.only();
        targets[label] = {Cells(*this, results), Cells(*this, {entered}), loop_depth};
        if (is_varying_branch) {
            // The cheap side goes first: its results then need no blend.
            const int first =
                analysis::is_cheaper_than_a_branch(symbols, construct.regions[1]) ? 1 : 0;
            for (const int side : {first, 1 - first}) run_side(construct, side, entered);
        } else {
            run_until_empty([&] {
                loop_depth += construct.code == Opcode::loop ? 1 : 0;
                keep(std::move(construct));
                loop_depth = targets.at(label).loop_depth;
                append({.code = Opcode::unreachable});
            });
        }
        const Target target = targets.extract(label).mapped();
        active.set({loses_lanes ? target.parked.only() : entered});
        if (loses_lanes) give_up_if_empty();
        const Values outcomes = target.results.get();
        blended.insert(outcomes.begin(), outcomes.end());
        replace(results, outcomes);
    }

    [[nodiscard]] Value lanes_of(const Op& branch, int side, Value entered) {
        return both(entered, side == 0 ? branch.operands.front() : invert(branch.operands.front()));
    }

    void run_side(
        Op& branch, int side, Value entered, const std::function<void()>& afterwards = [] {}) {
        const Value lanes = lanes_of(branch, side, entered);
        const Op& last = branch.regions[side].ops.back();
        const bool is_free = analysis::is_cheaper_than_a_branch(symbols, branch.regions[side]) &&
                             (last.operands.size() <= analysis::most_cheap_blends ||
                              !must_blend(targets.at(last.label)));
        when(is_free ? boolean(true) : any(lanes), [&] {
            active.set({lanes});
            run_until_empty([&] { splice(std::move(branch.regions[side].ops)); });
            afterwards();
        });
    }

    /// Most guards are checks that no lane fails, so all of their work sits behind one test.
    void linearise_guard(Op guard, int leaving) {
        const bool is_plain_exit = guard.regions[leaving].ops.size() == 1;
        const auto halves = half_uniform.find(guard.operands.front());
        if (is_plain_exit && leaving == 1 && halves != half_uniform.end()) {
            when(invert(current(halves->second.first)),
                 [&] { splice(guard.regions[leaving].ops); });
            guard.operands.front() = current(halves->second.second);
        }
        const Value entered = active.only();
        if (is_plain_exit) at_guard = entered;
        run_side(guard, leaving, entered, [&] {
            active.set({lanes_of(guard, 1 - leaving, entered)});
            give_up_if_empty();
        });
        at_guard = {};
    }

    Function& function;
    analysis::Dependence dependence;
    std::set<Value> unmasked;
    std::set<Value> blended;
    std::map<Value, std::pair<Value, Value>> half_uniform; ///< `uniform && varying`
    Value at_guard; ///< The lanes that reached the guard whose exit is being rewritten.
    Cells active;
    std::map<Label, Target> targets;
    Label resume;
    int loop_depth = 0;
};

} // namespace

void mask(Symbols& symbols, Function& function) { Masker(symbols, function).rewrite(); }

} // namespace bacon::passes
