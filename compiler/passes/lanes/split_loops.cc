#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

class Splitter : public Rewriter {
  public:
    Splitter(Symbols& symbols, const Function& function, int lane_axis)
        : Rewriter(symbols), before(function.body), strides(symbols, before), lane_axis(lane_axis) {
    }

    bool changed = false;

  private:
    void visit(Op op) override {
        if (!op.has(LoopMode::transposed) && !op.has(LoopMode::staggered))
            return keep(std::move(op));
        const LoopMode mode = std::get<LoopMode>(std::exchange(op.attribute, {}));
        const auto counting = analysis::counted(symbols, op);
        if (!counting || !analysis::counts_up_plainly(symbols, op, *counting))
            return keep(std::move(op));
        changed = true;
        Op whole{.code = Opcode::block, .results = op.results, .label = symbols.new_label()};
        whole.regions = {region_of(whole.label, [&](Label label) {
            const Parts parts{op, *counting, label};
            Substitution names;
            Op rest = clone(symbols, op, names);
            const bool is_transposed = mode == LoopMode::transposed;
            rest.operands = is_transposed ? run_by_quads(parts, op.operands, end_of(*counting))
                            : analysis::is_triangular(strides, *counting, lane_axis)
                                ? run_triangle(parts, op.operands)
                                : run_staggered(parts, op.operands);
            if (is_transposed) rest.attribute = LoopMode::remainder;
            const Values outcome = rest.results;
            append(std::move(rest));
            return outcome;
        })};
        append(std::move(whole));
    }

    struct Parts {
        const Op& loop;
        const CountedLoop& counting;
        Label whole; ///< Where a `break` leads.
    };

    /// The limit that the counter stops short of, or one less if that would wrap.
    [[nodiscard]] Value end_of(const CountedLoop& counting) {
        if (counting.test != CountedLoop::Test::up_to) return counting.limit;
        return add(minimum(counting.limit, integer(INT_MAX - 1)), integer(1));
    }

    /// One trip that the guard is known to let through.
    [[nodiscard]] Values run_trip(const Parts& parts, const Values& state) {
        const Region& body = parts.loop.regions.front();
        Substitution names;
        for (std::size_t i = 0; i < state.size(); ++i) names[body.parameters[i]] = state[i];
        Region trip{.ops = body.ops};
        trip.ops.erase(trip.ops.begin() + static_cast<long>(parts.counting.guard));
        Values next = std::move(trip.ops.back().operands);
        trip.ops.pop_back();
        retarget(trip, parts.loop.label, parts.whole);
        for (Op& op : clone(symbols, std::move(trip), names).ops) append(std::move(op));
        for (Value& value : next) value = substituted(names, value);
        const int counter = parts.counting.parameter;
        next[counter] = without_wrapping(Opcode::add, state[counter], integer(1));
        return next;
    }

    [[nodiscard]] Values run_until(const Parts& parts, const Values& state, Value end, int trips) {
        return loop(state, [&](Label label, Values carried) {
            when(invert(less(carried[parts.counting.parameter], end)),
                 [&] { exit(label, carried); });
            for (int trip = 0; trip < trips; ++trip) carried = run_trip(parts, carried);
            return carried;
        });
    }

    [[nodiscard]] Values run_in_groups(const Parts& parts, const Values& state, Value end,
                                       int trips) {
        end = maximum(end, integer(INT_MIN + trips));
        return run_until(parts, state, add(end, integer(1 - trips)), trips);
    }

    /// Of bytes, it takes sixteen to fill a quad.
    [[nodiscard]] Values run_by_quads(const Parts& parts, Values state, Value end) {
        constexpr int largest_loop_of_bytes = 40;
        const auto loads_own_bytes = [&](const Op& op) {
            return op.code == Opcode::load && op.number == 1 && op.in_bounds &&
                   !strides.stride(address_of(op), lane_axis);
        };
        if (size_of(parts.loop) <= largest_loop_of_bytes &&
            count_ops(parts.loop, loads_own_bytes) > 0 && count_ops(parts.loop, is_write) == 0)
            state = run_in_groups(parts, state, end, analysis::bytes_of_a_quad);
        return run_in_groups(parts, state, end, 4);
    }

    /// Runs, of the trips from the state's up to `stop`, those that are the instance's own.
    [[nodiscard]] Values run_own_trips(const Parts& parts, const Values& state, Value stop) {
        const int counter = parts.counting.parameter;
        const Value end = end_of(parts.counting);
        return loop(state, [&](Label label, const Values& carried) {
            const Value at = carried[counter];
            when(invert(less(at, stop)), [&] { exit(label, carried); });
            Values next = branch(
                both(invert(less(at, parts.counting.first)), less(at, end)),
                [&](Label) { return run_trip(parts, carried); }, [&](Label) { return carried; });
            next[counter] = without_wrapping(Opcode::add, at, integer(1));
            return next;
        });
    }

    /// Whether each lane loads along a row of its own.
    [[nodiscard]] bool has_own_rows(const Parts& parts) const {
        return count_ops(parts.loop, [&](const Op& op) {
                   return op.code == Opcode::load && op.rank > 1 &&
                          strides.form(op.operands[op.rank])
                              .terms.contains(parts.counting.counter) &&
                          (strides.form(op.operands[op.rank - 1]).axes[lane_axis] != 0);
               }) > 0;
    }

    /// All lanes have one counter, and each sits out the few trips that are not its own.
    [[nodiscard]] Values run_triangle(const Parts& parts, Values state) {
        const int counter = parts.counting.parameter;
        const Value first = state[counter];
        const Value end = end_of(parts.counting);
        const Value last_end = across(Combiner::maximum, end);
        state[counter] = across(Combiner::minimum, first);
        if (strides.dependence.of(first) != 0)
            state =
                run_own_trips(parts, state, minimum(across(Combiner::maximum, first), last_end));
        const Value first_end = across(Combiner::minimum, end);
        state = has_own_rows(parts) ? run_by_quads(parts, state, first_end)
                                    : run_until(parts, state, first_end, 1);
        state = run_own_trips(parts, state, last_end);
        state[counter] = maximum(first, end);
        return state;
    }

    /// Each instance still makes its own trips in order: alone until all have begun, and then in
    /// step until the first has to stop.
    [[nodiscard]] Values run_staggered(const Parts& parts, Values state) {
        const int counter = parts.counting.parameter;
        const Value end = end_of(parts.counting);
        Value last_start = state[counter];
        const Value first_end = across(Combiner::minimum, end);
        if (strides.dependence.of(last_start) != 0) {
            last_start = across(Combiner::maximum, last_start);
            state = run_until(parts, state, minimum(last_start, end), 1);
        }
        const Value own = std::exchange(state[counter], last_start);
        state = run_until(parts, state, first_end, 1);
        state[counter] = own == last_start ? state[counter]
                                           : select(less(last_start, first_end), first_end, own);
        return state;
    }

    const Region before;
    const analysis::Strides strides;
    int lane_axis;
};

} // namespace

bool split_loops(Symbols& symbols, Function& function, const Layout& layout) {
    const auto is_marked = [](const Op& op) {
        return op.has(LoopMode::transposed) || op.has(LoopMode::staggered);
    };
    if (layout.lanes == 1 || count_ops(function.body, is_marked) == 0) return false;
    Splitter splitter(symbols, function, layout.lane_axis);
    splitter.run(function.body);
    return splitter.changed;
}

} // namespace bacon::passes
