// A loop that asks `k <= $row` on every trip becomes one loop up to the diagonal and one beyond it.
// One that reads at `(k + 1) % n`, or asks whether `k + 1 == n`, makes its last trip apart.
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

#include <climits>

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
    /// Where a loop is cut, and what that settles on each side.
    struct Cut {
        Value axis;                        ///< If none, it is cut before its last trip.
        std::optional<bool> includes_axis; ///< Whether the trip there goes with those before it.
        Substitution before, after;
    };

    [[nodiscard]] Cut cut_in(const Region& trip, const CountedLoop& counting) {
        Cut cut;
        const Definitions inside(trip);
        walk(trip, [&](const Op& op) {
            const bool orders = op.code == Opcode::less || op.code == Opcode::less_equal;
            if ((!orders && op.code != Opcode::minimum && op.code != Opcode::maximum) ||
                &op == counting.comparison)
                return;
            const bool is_first = op.operands[0] == counting.counter;
            const Value other = op.operands[is_first ? 1 : 0];
            const bool includes_axis = (op.code == Opcode::less_equal) == is_first;
            if (op.operands[is_first ? 0 : 1] != counting.counter || inside.has(other) ||
                definitions.of(other, Opcode::axis) == nullptr || (cut.axis && cut.axis != other) ||
                (orders && cut.includes_axis == !includes_axis))
                return;
            cut.axis = other;
            if (orders) cut.includes_axis = includes_axis;
            const bool is_least = op.code == Opcode::minimum;
            cut.before[op.result()] = orders     ? boolean(is_first)
                                      : is_least ? counting.counter
                                                 : other;
            cut.after[op.result()] = orders     ? boolean(!is_first)
                                     : is_least ? other
                                                : counting.counter;
        });
        return cut;
    }

    [[nodiscard]] Cut wrap_in(const Region& trip, const CountedLoop& counting) {
        Cut cut;
        const Definitions inside(trip);
        walk(trip, [&](const Op& op) {
            if (!is_pure(op) || op.operands.size() != 2) return;
            const bool is_swapped = commutes(op.code) && op.operands[0] == counting.limit;
            const Op* next = inside.of(op.operands[is_swapped ? 1 : 0], Opcode::add);
            if (next == nullptr || next->operands != Values{counting.counter, integer(1)} ||
                op.operands[is_swapped ? 0 : 1] != counting.limit)
                return;
            if (op.code == Opcode::remainder && symbols.integer(counting.first) >= 0) {
                cut.before[op.result()] = next->result();
                cut.after[op.result()] = integer(0);
            } else if (is_comparison(op.code) && op.code != Opcode::less_equal) {
                cut.before[op.result()] = boolean(op.code != Opcode::equal);
                cut.after[op.result()] = boolean(op.code == Opcode::equal);
            }
        });
        return cut;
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
        if (!counting || !is_plain(op, *counting)) return keep(std::move(op));
        Cut cut = cut_in(op.regions.front(), *counting);
        if (!cut.axis) cut = wrap_in(op.regions.front(), *counting);
        if (cut.before.empty()) return keep(std::move(op));
        changed = true;
        const Value middle =
            cut.axis
                ? add(cut.axis, integer(cut.includes_axis == true ? 1 : 0))
                : add(maximum(counting->limit,
                              integer(symbols.integer(counting->first) >= 0 ? 0 : INT_MIN + 1)),
                      integer(-1));
        Substitution names;
        Op front = op;
        substitute(front.regions.front(), cut.before);
        front = clone(symbols, std::move(front), names);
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

        op.operands = front.results;
        append(std::move(front));
        op.operands[counting->parameter] = maximum(middle, counting->first);
        substitute(op.regions.front(), cut.after);
        if (!cut.axis) stop_after_one_trip(op);
        append(std::move(op));
    }

    static void stop_after_one_trip(Op& loop) {
        Region& trip = loop.regions.front();
        Values results;
        walk(trip, [&](const Op& op) {
            if (exits_to(op, loop.label)) results = op.operands;
        });
        Op& repeat = trip.ops.back();
        for (Value& result : results)
            result =
                repeat
                    .operands[std::ranges::find(trip.parameters, result) - trip.parameters.begin()];
        repeat = {.code = Opcode::exit, .operands = results, .label = loop.label};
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
