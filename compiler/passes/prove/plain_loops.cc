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

/// A counter of 32 bits that is compared with a limit of 64 is not seen to count.
class LimitNarrower : public Rewriter {
  public:
    LimitNarrower(Symbols& symbols, const Launch& launch, Host& host) : Rewriter(symbols) {
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            if (op.code == Opcode::loop) find_test(op, box);
        });
    }

    /// By each such comparison's result: which operand is the counter, and what that was before.
    std::map<Value, std::pair<int, Value>> tests;

  private:
    void find_test(const Op& loop, FastBox& box) {
        Definitions inside(Region{});
        inside.add(loop);
        for (const Op& guard : loop.regions.front().ops) {
            const Op* test =
                analysis::leaving_side(guard) ? inside.of(guard.operands.front()) : nullptr;
            for (int side = 0; side < 2 && test != nullptr && is_comparison(test->code); ++side) {
                const Op* cast = inside.of(test->operands[side], Opcode::convert);
                const Value limit = test->operands[1 - side];
                if (cast == nullptr || inside.has(limit) || !type(limit).is_integer() ||
                    type(limit).scalar_bytes() != 8)
                    continue;
                const Value counter = cast->operands.front();
                if ((type(counter) != Scalar::i32 && type(counter) != Scalar::u32) ||
                    !moves_evenly(loop, counter, box))
                    continue;
                const int least =
                    type(counter).is_signed() && type(limit).is_signed() ? INT_MIN : 0;
                if (box.require(box.bounds.for_order(limit, integer(least), 0)))
                    tests[test->result()] = {side, counter};
            }
        }
    }

    [[nodiscard]] bool moves_evenly(const Op& loop, Value value, const FastBox& box) const {
        const Values& parameters = loop.regions.front().parameters;
        for (int i = 0; i < std::ssize(parameters); ++i) {
            if (analysis::step_of(symbols, loop, i) &&
                box.bounds.strides.form(value).terms.contains(parameters[i]))
                return true;
        }
        return false;
    }

    void visit(Op op) override {
        if (is_comparison(op.code) && tests.contains(op.result())) {
            const auto [side, counter] = tests.at(op.result());
            const Scalar common =
                type(op.operands[side]).is_signed() ? type(counter).scalar : Scalar::u32;
            op.operands[side] = counter;
            for (Value& operand : op.operands) operand = convert(operand, common);
        }
        keep(std::move(op));
    }
};

/// For the loops whose ends the host can vouch for.
class Recounter : public Rewriter {
  public:
    Recounter(Symbols& symbols, const Launch& launch, Host& host, Notes& notes)
        : Rewriter(symbols) {
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            const auto loop = analysis::counted(symbols, op);
            const auto plan =
                loop && is_tested_alone(op, *loop) ? plan_for(op, *loop, box.bounds) : std::nullopt;
            if (!plan || !box.require(plan->given)) return;
            plans.emplace(op.label, *plan);
            notes.add(op.where, Note::trips_counted);
        });
    }

    /// A loop may need them all, one in each round.
    enum class Change : std::uint8_t { counter, test, place_of_test, trips };

    struct Plan {
        Change change;
        analysis::Linear length;
        analysis::Conditions given;
    };

    std::map<Label, Plan> plans;

  private:
    [[nodiscard]] std::optional<Plan> plan_for(const Op& op, const CountedLoop& loop,
                                               analysis::Bounds& bounds) {
        const analysis::Strides& strides = bounds.strides;
        const analysis::Linear length = strides.difference(loop.limit, loop.first);
        const auto varies = [&](const auto& term) {
            return strides.dependence.of(term.first) != 0;
        };
        const bool is_even = !length.has_axes() && std::ranges::none_of(length.terms, varies);
        Change change = Change::trips;
        if (type(loop.counter) != Scalar::i32) {
            change = Change::counter;
        } else if (loop.test == Test::until) {
            change = Change::test;
        } else if (tests_last(op, loop)) {
            change = Change::place_of_test;
        } else if (!is_even || loop.step == 1 ||
                   (loop.step == -1 && goes_back_along_rows(strides, op, loop))) {
            return std::nullopt;
        }
        auto given = bounds.for_counting(loop);
        if (given && change == Change::place_of_test) {
            const auto [low, high] = loop.step > 0 ? std::pair(loop.first, loop.limit)
                                                   : std::pair(loop.limit, loop.first);
            for (const auto& part :
                 {bounds.for_order(high, low, 0), bounds.for_order(integer(INT_MAX), high, 1),
                  bounds.for_order(low, integer(INT_MIN), 1)}) {
                if (!part) return std::nullopt;
                given->add(*part);
            }
        }
        return given ? std::optional(Plan{change, length, *given}) : std::nullopt;
    }

    /// As a `do` loop does. What it gives must be what the next trip would have started from.
    [[nodiscard]] static bool tests_last(const Op& loop, const CountedLoop& counting) {
        const std::vector<Op>& ops = loop.regions.front().ops;
        const Op& guard = ops[counting.guard];
        const Op& way_out = guard.regions[*analysis::leaving_side(guard)].ops.front();
        const auto is_handed_on = [&](Value value) {
            return std::ranges::count(ops.back().operands, value) > 0;
        };
        return std::abs(counting.step) == 1 && counting.test == Test::before &&
               !std::all_of(ops.data(), &guard, is_pure) &&
               std::all_of(&guard + 1, &ops.back(), is_pure) && exits_to(way_out, loop.label) &&
               std::ranges::all_of(way_out.operands, is_handed_on);
    }

    void test_first(Op& loop, const CountedLoop& counting) {
        Region& trip = loop.regions.front();
        const auto at = trip.ops.begin() + static_cast<long>(counting.guard);
        Values results = at->regions[*analysis::leaving_side(*at)].ops.front().operands;
        const Values next = trip.ops.back().operands;
        for (Value& result : results)
            result = trip.parameters[std::ranges::find(next, result) - next.begin()];
        trip.ops.erase(at);
        const Value limit = add(counting.limit, integer(counting.step));
        prepend(trip, region([&] {
                    const Value goes_on = counting.step > 0 ? less(counting.counter, limit)
                                                            : less(limit, counting.counter);
                    when(invert(goes_on), [&] { exit(loop.label, results); });
                }));
    }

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

    [[nodiscard]] Value trips_of(const CountedLoop& loop, const analysis::Linear& length) {
        const Value onward =
            analysis::compute(*this, analysis::Linear{}.plus(length, loop.step > 0 ? 1 : -1));
        const Value span = add(onward, integer(loop.test == Test::up_to ? 1 : 0));
        const std::int64_t step = std::abs(loop.step);
        return divide(add(maximum(span, integer(0)), integer(step - 1)), integer(step));
    }

    void visit(Op op) override {
        if (op.code != Opcode::loop || !plans.contains(op.label)) return keep(std::move(op));
        const Plan& plan = plans.at(op.label);
        const CountedLoop loop = *analysis::counted(symbols, op);
        switch (plan.change) {
        case Change::counter: count_in_ints(*this, op, loop); break;
        case Change::test:
            set_test(op, loop.guard, loop.step > 0 ? loop.counter : loop.limit,
                     loop.step > 0 ? loop.limit : loop.counter);
            break;
        case Change::place_of_test: test_first(op, loop); break;
        case Change::trips: count_trips(*this, op, loop, trips_of(loop, plan.length)); break;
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
        return (type(loop.counter) != Scalar::i32 || loop.step > 1) && loop.step > 0 &&
               loop.test != Test::up_to && analysis::only_way_out(op, loop) != nullptr &&
               !analysis::is_escaped(op) && size_of(op) <= largest_copied_loop &&
               contains(op, Opcode::load) && !contains(op.regions.front(), Opcode::loop);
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
        count_trips(*this, op, loop, trips);
        return add(loop.first, multiply(convert(trips, own.scalar), integer(loop.step, own)));
    }

    /// Whether it is an `int` that is not negative.
    [[nodiscard]] Value is_small(Value value) {
        const Scalar bits = integer_of(type(value).scalar_bytes(), false);
        return less(convert(value, bits), integer(INT_MAX, bits));
    }
};

} // namespace

void make_loops_plain(Symbols& symbols, Launch& launch, Host& host, Notes& notes) {
    Function& fast = *launch.fast;
    const auto tidied = [&](bool has_changed) {
        if (has_changed) {
            fold(symbols, fast);
            hoist(symbols, fast);
        }
        return has_changed;
    };
    const auto narrow_limits = [&] {
        LimitNarrower narrower(symbols, launch, host);
        if (!narrower.tests.empty()) narrower.run(fast.body);
        return !narrower.tests.empty();
    };
    const auto recount = [&] {
        Recounter recounter(symbols, launch, host, notes);
        if (!recounter.plans.empty()) recounter.run(fast.body);
        return !recounter.plans.empty();
    };
    if (!contains(fast.body, Opcode::loop)) return;
    if (tidied(narrow_limits())) tidied(simplify_loop_tests(symbols, fast));
    // What an inner loop leaves behind may be what the loop around it moves by.
    while (tidied(recount()) || tidied(replace_inductions(symbols, fast))) {
    }
}

bool run_plain_loops_ahead(Symbols& symbols, Function& fast) {
    if (!contains(fast.body, Opcode::loop)) return false;
    Forerunner forerunner(symbols);
    forerunner.run(fast.body);
    return forerunner.changed;
}

} // namespace bacon::passes
