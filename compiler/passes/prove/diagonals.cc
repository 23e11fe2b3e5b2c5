// A loop that asks `k <= $row` on every trip becomes one loop up to the diagonal and one beyond it.
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

constexpr int largest_loop = 100;

class DiagonalCutter : public Rewriter {
  public:
    DiagonalCutter(Symbols& symbols, Region body)
        : Rewriter(symbols), before(std::move(body)), definitions(before) {}

    bool changed = false;

  private:
    /// A comparison of the counter with an axis.
    struct Test {
        Value result;
        Value axis;
        bool includes_axis; ///< Whether the trip at the axis goes with those before it.
        bool holds_before;
    };

    [[nodiscard]] std::optional<Test> test_in(const Region& trip,
                                              const CountedLoop& counting) const {
        std::optional<Test> found;
        walk(trip, [&](const Op& branch) {
            const Op* op =
                branch.code == Opcode::branch ? definitions.of(branch.operands.front()) : nullptr;
            if (found || op == nullptr || op->result() == counting.comparison->result() ||
                (op->code != Opcode::less && op->code != Opcode::less_equal))
                return;
            const bool is_first = op->operands[0] == counting.counter;
            const Value other = op->operands[is_first ? 1 : 0];
            if (op->operands[is_first ? 0 : 1] == counting.counter &&
                definitions.of(other, Opcode::axis) != nullptr && !Definitions(trip).has(other))
                found = Test{op->result(), other, (op->code == Opcode::less_equal) == is_first,
                             is_first};
        });
        return found;
    }

    /// Whether only its guard ends it, and only with values that it carries, other than the
    /// counter.
    [[nodiscard]] bool is_plain(const Op& loop, const CountedLoop& counting) const {
        const Region& trip = loop.regions.front();
        int exits = 0;
        bool gives_totals = true;
        walk(trip, [&](const Op& op) {
            if (!exits_to(op, loop.label)) return;
            ++exits;
            for (const Value value : op.operands)
                gives_totals &=
                    value != counting.counter && std::ranges::count(trip.parameters, value) > 0;
        });
        // Other code may use the guard's comparison, which is about to change.
        const auto uses_test = [&](const Op& op) {
            return std::ranges::count(op.operands, counting.comparison->result()) > 0;
        };
        return exits == 1 && gives_totals && count_ops(trip, uses_test) == 1 &&
               counting.test == CountedLoop::Test::before &&
               analysis::counts_up_plainly(symbols, loop, counting) &&
               size_of(loop) <= largest_loop && !contains(trip, Opcode::loop);
    }

    void visit(Op op) override {
        const auto counting = analysis::counted(symbols, op);
        const auto test = counting && is_plain(op, *counting)
                              ? test_in(op.regions.front(), *counting)
                              : std::nullopt;
        if (!test) return keep(std::move(op));
        changed = true;
        const Value middle = add(test->axis, integer(test->includes_axis ? 1 : 0));
        Substitution names;
        Op front = clone(symbols, op, names);
        Region& trip = front.regions.front();
        front.results.clear();
        for (const Value carried : trip.parameters)
            front.results.push_back(symbols.new_value(type(carried)));
        const Value end = minimum(middle, counting->limit);
        walk(trip, [&](Op& inner) {
            if (exits_to(inner, front.label)) inner.operands = trip.parameters;
            if (is_pure(inner) && inner.result() == names.at(counting->comparison->result()))
                std::ranges::replace(inner.operands, counting->limit, end);
        });
        substitute(trip, {{names.at(test->result), boolean(test->holds_before)}});
        op.operands = front.results;
        append(std::move(front));
        op.operands[counting->parameter] = maximum(middle, counting->first);
        substitute(op.regions.front(), {{test->result, boolean(!test->holds_before)}});
        append(std::move(op));
    }

    const Region before;
    const Definitions definitions;
};

} // namespace

bool cut_at_diagonals(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop)) return false;
    DiagonalCutter cutter(symbols, function.body);
    cutter.run(function.body);
    return cutter.changed;
}

} // namespace bacon::passes
