// Most optimisations of loops know only `for (int i = a; i < b; ++i)`. This gives the fast body's
// other counted loops that form, where the host can vouch for their ends.
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"
#include "passes/prove/recount.hh"

#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using Test = CountedLoop::Test;

namespace {

bool is_tested_alone(const Op& loop, const CountedLoop& counting) {
    return loop.regions.front().ops[counting.guard].operands.front() ==
           counting.comparison->result();
}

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
        case Change::trips: count_from_zero(*this, op, loop, trips_of(loop, plan.length)); break;
        }
        keep(std::move(op));
    }
};

} // namespace

void make_loops_plain(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    Function& fast = *launch.fast;
    const auto tidied = [&](bool has_changed) {
        if (has_changed) {
            fold(symbols, fast);
            hoist(symbols, fast);
        }
        return has_changed;
    };
    const auto recount = [&] {
        Recounter recounter(symbols, launch, host, context.notes);
        if (!recounter.plans.empty()) recounter.run(fast.body);
        return !recounter.plans.empty();
    };
    if (!contains(fast.body, Opcode::loop)) return;
    const bool follows = context.allows(Optimisation::inductions);
    if (tidied(narrow_limits(symbols, launch, host)) && follows)
        tidied(simplify_loop_tests(symbols, fast));
    // What an inner loop leaves behind may be what the loop around it moves by.
    while (tidied(recount()) || tidied(follows && replace_inductions(symbols, fast))) {
    }
}

} // namespace bacon::passes
