// The host cannot bound a loop whose ends come from data. If it has another counter or step than
// the usual, a plain loop runs ahead of it, and leaves it few trips or none.
#include "passes/prove/passes.hh"
#include "passes/prove/recount.hh"

#include "analysis/trips.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

constexpr int largest_copied_loop = 100;

class Forerunner : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    [[nodiscard]] bool suits(const Op& op, const CountedLoop& loop) const {
        return (type(loop.counter) != Scalar::i32 || loop.step > 1) && loop.step > 0 &&
               loop.test != CountedLoop::Test::up_to &&
               analysis::only_way_out(op, loop) != nullptr && !analysis::is_escaped(op) &&
               size_of(op) <= largest_copied_loop && contains(op, Opcode::load) &&
               !contains(op.regions.front(), Opcode::loop);
    }

    void visit(Op op) override {
        const auto loop = analysis::counted(symbols, op);
        if (!loop || !suits(op, *loop)) return keep(std::move(op));
        update_uses(op);
        Substitution names;
        Op ahead = clone(symbols, op, names);
        Values reached;
        Region code = region([&] { reached = run_ahead(std::move(ahead), *loop); });
        if (reached.empty()) return append(std::move(op));
        for (Op& made : code.ops) append(std::move(made));
        op.operands = reached;
        op.attribute = LoopMode::remainder;
        append(std::move(op));
        changed = true;
    }

    /// Gives what the original is to start from, or nothing if there is no gain.
    [[nodiscard]] Values run_ahead(Op op, const CountedLoop& original) {
        const CountedLoop loop = *analysis::counted(symbols, op);
        const Type own = type(loop.counter);
        op.results.clear();
        for (const Value start : op.operands) op.results.push_back(symbols.new_value(type(start)));
        const Value end = loop.step == 1 ? count_what_fits(op, loop) : count_whole_steps(op, loop);

        Region& trip = op.regions.front();
        walk(trip, [&](Op& inner) {
            if (!exits_to(inner, op.label)) return;
            inner.operands = trip.parameters;
            inner.operands[original.parameter] = zero(own);
        });
        if (const auto trips = analysis::independent_trips(symbols, op);
            loop.step > 1 && (!trips || trips->ordered_step() != nullptr))
            return {};
        Values reached = op.results;
        reached[original.parameter] = end;
        append(std::move(op));
        return reached;
    }

    /// These two give the old counter's value after the trips that they count.
    [[nodiscard]] Value count_what_fits(Op& op, const CountedLoop& loop) {
        const Value fits =
            both(less(loop.first, loop.limit), is_small(either(loop.first, loop.limit)));
        CountedLoop shortened = loop;
        shortened.limit = select(fits, loop.limit, loop.first);
        count_in_ints(*this, op, shortened);
        const CountedLoop narrow = *analysis::counted(symbols, op);
        set_test(op, narrow.guard, narrow.counter, narrow.limit);
        return shortened.limit;
    }

    [[nodiscard]] Value count_whole_steps(Op& op, const CountedLoop& loop) {
        const Type own = type(loop.counter);
        const Value span = subtract(loop.limit, loop.first);
        const Value fits = both(less(loop.first, loop.limit), is_small(span));
        const Value trips =
            without_wrapping(Opcode::divide, select(fits, convert(span, Scalar::i32), integer(0)),
                             integer(loop.step));
        count_from_zero(*this, op, loop, trips);
        return add(loop.first, multiply(convert(trips, own.scalar), integer(loop.step, own)));
    }

    /// Whether it is an `int` that is not negative.
    [[nodiscard]] Value is_small(Value value) {
        const Scalar bits = integer_of(type(value).scalar_bytes(), false);
        return less(convert(value, bits), integer(INT_MAX, bits));
    }
};

} // namespace

bool run_plain_loops_ahead(Symbols& symbols, Function& fast) {
    if (!contains(fast.body, Opcode::loop)) return false;
    Forerunner forerunner(symbols);
    forerunner.run(fast.body);
    return forerunner.changed;
}

} // namespace bacon::passes
