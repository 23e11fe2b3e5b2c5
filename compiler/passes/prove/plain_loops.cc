// Most optimisations of loops know only `for (int i = a; i < b; ++i)`. This gives the fast body's
// other counted loops that form.
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"

#include "analysis/trips.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using Test = CountedLoop::Test;

namespace {

constexpr int largest_copied_loop = 100;

bool is_tested_alone(const Op& loop, const CountedLoop& counting) {
    return loop.regions.front().ops[counting.guard].operands.front() ==
           counting.comparison->result();
}

/// Has the loop go on while `low < high`. Other uses of its test must see the same values as
/// before.
void set_test(Op& loop, std::size_t guard, Value low, Value high) {
    std::vector<Op>& ops = loop.regions.front().ops;
    const bool goes_on = analysis::leaving_side(ops[guard]) == 1;
    Op& test = *std::ranges::find(ops, Values{ops[guard].operands.front()}, &Op::results);
    test.code = goes_on ? Opcode::less : Opcode::less_equal;
    test.operands = goes_on ? Values{low, high} : Values{high, low};
}

/// Has the loop count its trips from zero, and compute its old counter from that.
void count_trips(Builder& b, Op& loop, const CountedLoop& counting, Value trips) {
    Region& trip = loop.regions.front();
    const Value done = trip.parameters[counting.parameter] = b.symbols.new_value(Scalar::i32);
    set_test(loop, counting.guard, done, trips);
    const Value first = std::exchange(loop.operands[counting.parameter], b.integer(0));
    prepend(trip, b.region([&] {
        const Type own = b.type(first);
        const Value moved = b.multiply(b.convert(done, own.scalar), b.integer(counting.step, own));
        b.append({.code = Opcode::add, .operands = {first, moved}, .results = {counting.counter}});
        trip.ops.back().operands[counting.parameter] = b.add(done, b.integer(1));
    }));
}

/// For the loops whose ends the host can vouch for.
class Recounter : public Rewriter {
  public:
    Recounter(Symbols& symbols, const Launch& launch, Host& host, Notes& notes)
        : Rewriter(symbols) {
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            const auto loop = analysis::counted(symbols, op);
            if (!loop || !is_tested_alone(op, *loop)) return;
            const analysis::Strides& strides = box.bounds.strides;
            const analysis::Linear length = strides.difference(loop->limit, loop->first);
            const auto varies = [&](const auto& term) {
                return strides.dependence.of(term.first) != 0;
            };
            const bool is_odd = type(loop->counter) != Scalar::i32 || loop->test == Test::until;
            const bool gains_from_trips =
                !length.has_axes() && std::ranges::none_of(length.terms, varies) &&
                (std::abs(loop->step) > 1 ||
                 (loop->step < 0 && !goes_back_along_rows(strides, op, *loop)));
            if (!(is_odd || gains_from_trips) || !box.require(box.bounds.for_counting(*loop)))
                return;
            lengths[op.label] = is_odd ? std::nullopt : std::optional(length);
            notes.add(op.where, Note::trips_counted);
        });
    }

    /// Of each loop that is to count its trips. The others only get a plain counter and test.
    std::map<Label, std::optional<analysis::Linear>> lengths;

  private:
    /// Lanes can then take its trips upward as it is.
    [[nodiscard]] static bool goes_back_along_rows(const analysis::Strides& strides, const Op& loop,
                                                   const CountedLoop& counting) {
        std::set<bool> directions;
        walk(loop, [&](const Op& op) {
            if (!is_access(op)) return;
            const auto& terms = strides.form(op.operands[op.rank]).terms;
            if (terms.contains(counting.counter)) directions.insert(terms.at(counting.counter) > 0);
        });
        return directions == std::set{true};
    }

    void visit(Op op) override {
        const auto found = op.code == Opcode::loop ? lengths.find(op.label) : lengths.end();
        if (found == lengths.end()) return keep(std::move(op));
        const CountedLoop loop = *analysis::counted(symbols, op);
        if (found->second) {
            const Value length = analysis::compute(
                *this, analysis::Linear{}.plus(*found->second, loop.step > 0 ? 1 : -1));
            const Value span = add(length, integer(loop.test == Test::up_to ? 1 : 0));
            const Value step = integer(std::abs(loop.step));
            count_trips(*this, op, loop,
                        divide(add(maximum(span, integer(0)), add(step, integer(-1))), step));
        } else if (type(loop.counter) != Scalar::i32) {
            count_in_ints(*this, op, loop);
        } else if (loop.step > 0) {
            set_test(op, loop.guard, loop.counter, loop.limit);
        } else {
            set_test(op, loop.guard, loop.limit, loop.counter);
        }
        keep(std::move(op));
    }
};

/// For the others: puts before each a plain loop, which leaves it few trips or none.
class Forerunner : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    [[nodiscard]] bool suits(const Op& op, const CountedLoop& loop) const {
        const auto leaves = [&](const Op& inner) { return exits_to(inner, op.label); };
        const std::vector<Op>& ops = op.regions.front().ops;
        return (type(loop.counter) != Scalar::i32) == (loop.step == 1) && loop.step > 0 &&
               loop.test == Test::before && is_tested_alone(op, loop) &&
               std::all_of(ops.data(), &ops[loop.guard], is_pure) &&
               size_of(ops[loop.guard]) == 3 && count_ops(ops[loop.guard], leaves) == 1 &&
               count_ops(op, leaves) == 1 && !analysis::is_escaped(op) &&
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
        const Scalar bits = integer_of(type(loop.counter).scalar_bytes(), false);
        const Value fits =
            less(convert(either(loop.first, loop.limit), bits), integer(INT_MAX, bits));
        CountedLoop shortened = loop;
        shortened.limit = select(fits, loop.limit, loop.first);
        count_in_ints(*this, op, shortened);
        return shortened.limit;
    }

    [[nodiscard]] Value count_whole_steps(Op& op, const CountedLoop& loop) {
        const Value span =
            convert(subtract(maximum(loop.limit, loop.first), loop.first), Scalar::u32);
        const Value trips = convert(divide(span, integer(loop.step, Scalar::u32)), Scalar::i32);
        count_trips(*this, op, loop, trips);
        return add(loop.first, multiply(trips, integer(loop.step)));
    }
};

} // namespace

void make_loops_plain(Symbols& symbols, Launch& launch, Host& host, Notes& notes) {
    Function& fast = *launch.fast;
    while (contains(fast.body, Opcode::loop)) {
        Recounter recounter(symbols, launch, host, notes);
        if (recounter.lengths.empty()) return;
        recounter.run(fast.body);
        fold(symbols, fast);
        hoist(symbols, fast);
    }
}

bool run_plain_loops_ahead(Symbols& symbols, Function& fast) {
    if (!contains(fast.body, Opcode::loop)) return false;
    Forerunner forerunner(symbols);
    forerunner.run(fast.body);
    return forerunner.changed;
}

} // namespace bacon::passes
