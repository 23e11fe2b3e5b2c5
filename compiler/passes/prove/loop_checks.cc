// In `for (k = starts[$x]; k < starts[$x + 1]; ++k) ... values[k]`, the host knows no bound for k.
// But an instance does, and can check both ends before it begins.
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_checked_loop = 150;

class LoopChecker : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    void visit(Op op) override {
        const auto counting = analysis::counted(symbols, op);
        if (!counting || !analysis::counts_up_plainly(symbols, op, *counting) ||
            counting->test != analysis::CountedLoop::Test::before ||
            size_of(op) > largest_checked_loop || contains(op.regions.front(), Opcode::loop))
            return keep(std::move(op));
        update_uses(op);
        Substitution passed;
        const Value is_inside = check_ends(op, *analysis::counted(symbols, op), passed);
        if (passed.empty()) return append(std::move(op));
        changed = true;
        Substitution names;
        // It runs only on the way to a fault.
        Op careful = clone(symbols, op, names);
        careful.attribute = {};
        substitute(op.regions.front(), passed);
        const auto run = [&](Op& loop) {
            return [&](Label) {
                const Values results = loop.results;
                append(std::move(loop));
                return results;
            };
        };
        const Values results = op.results;
        for (Value& result : op.results) result = symbols.new_value(type(result));
        replace(results, branch(is_inside, run(op), run(careful)));
    }

    [[nodiscard]] Value check_ends(const Op& loop, const analysis::CountedLoop& counting,
                                   Substitution& passed) {
        const Region& trip = loop.regions.front();
        const Definitions inside(trip);
        Value all = invert(less(counting.first, integer(0)));
        // Before the guard, the counter also takes the value of its limit.
        for (const Op& op : std::span(trip.ops).subspan(counting.guard + 1)) {
            walk(op, [&](const Op& test) {
                if (test.code != Opcode::in_range || test.operands[0] != counting.counter ||
                    inside.has(test.operands[1]))
                    return;
                passed[test.result()] = boolean(true);
                all = both(all, invert(less(test.operands[1], counting.limit)));
            });
        }
        return all;
    }
};

} // namespace

bool check_before_loops(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::fault)) return false;
    LoopChecker checker(symbols);
    checker.run(function.body);
    return checker.changed;
}

} // namespace bacon::passes
