// In `for (k = starts[$x]; k < starts[$x + 1]; ++k) ... values[k]`, the host knows no bound for k.
// But an instance does, and can check both ends before it begins.
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

#include <climits>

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
            counting->test == analysis::CountedLoop::Test::up_to ||
            size_of(op) > largest_checked_loop || contains(op.regions.front(), Opcode::loop))
            return keep(std::move(op));
        update_uses(op);
        Substitution passed;
        std::set<Value> indices;
        const Value is_inside = check_ends(op, *analysis::counted(symbols, op), passed, indices);
        if (passed.empty()) return append(std::move(op));
        changed = true;
        Substitution names;
        // It runs only on the way to a fault.
        Op careful = clone(symbols, op, names);
        careful.attribute = {};
        substitute(op.regions.front(), passed);
        walk(op, [&](Op& inner) {
            inner.never_wraps |= is_pure(inner) && indices.contains(inner.result());
        });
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

    /// What an index adds to the counter on every trip.
    [[nodiscard]] Value shift_of(Value index, Value counter, const Definitions& inside) {
        if (index == counter) return integer(0);
        const Op* sum = inside.of(index, Opcode::add);
        if (sum == nullptr || std::ranges::count(sum->operands, counter) != 1) return {};
        const Value shift = sum->operands[sum->operands[0] == counter ? 1 : 0];
        return inside.has(shift) ? Value{} : shift;
    }

    /// Notes the checks that this settles, and their indices.
    [[nodiscard]] Value check_ends(const Op& loop, const analysis::CountedLoop& counting,
                                   Substitution& passed, std::set<Value>& indices) {
        Definitions inside(Region{});
        inside.add(loop);
        const auto wide = [&](Value value) { return convert(value, Scalar::i64); };
        const bool may_miss_limit = counting.test == analysis::CountedLoop::Test::until;
        Value all = may_miss_limit ? invert(less(counting.limit, counting.first)) : boolean(true);
        // Before the guard, the counter also takes the value of its limit.
        for (const Op& op : std::span(loop.regions.front().ops).subspan(counting.guard + 1)) {
            walk(op, [&](const Op& test) {
                const Value shift = test.code == Opcode::in_range && !inside.has(test.operands[1])
                                        ? shift_of(test.operands[0], counting.counter, inside)
                                        : Value{};
                if (!shift) return;
                passed[test.result()] = boolean(true);
                indices.insert(test.operands[0]);
                const Value starts_inside =
                    apply(Opcode::in_range,
                          {add(wide(counting.first), wide(shift)), integer(INT_MAX, Scalar::i64)});
                all = both(
                    all, both(starts_inside, invert(less(wide(test.operands[1]),
                                                         add(wide(counting.limit), wide(shift))))));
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
