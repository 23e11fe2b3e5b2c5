#include "analysis/slice.hh"
#include "passes/prove/edges.hh"
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using analysis::Linear;

namespace {

/// A clamp takes two, and one step's may lie within another's.
constexpr int most_rounds = 7;
/// Two bodies take twice as long to build, and in one this long the checks weigh little.
constexpr int largest_doubled_body = 1000;
/// Unless they are most of it.
constexpr int largest_body_of_checks = 4000;
constexpr int ops_per_check = 16;
constexpr int most_loops_among_checks = 16;

bool can_be_doubled(const Region& body) {
    const auto count = [&](Opcode code) {
        return count_ops(body, [&](const Op& op) { return op.code == code; });
    };
    const int checks = count(Opcode::loop) <= most_loops_among_checks ? count(Opcode::fault) : 0;
    return size_of(body) <=
           std::clamp(ops_per_check * checks, largest_doubled_body, largest_body_of_checks);
}

/// Decides the edge tests of the fast body, and rewrites it with them gone.
class Interior : public Rewriter {
  public:
    Interior(Symbols& symbols, const Launch& launch, Host& host, Context& context)
        : Rewriter(symbols), launch(launch) {
        const Edges edges(symbols, launch, host);
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            if (decide(op, edges, box) || find_window(op, box)) {
                context.notes.add(op.where, Note::edge_test);
                has_work = true;
            }
        });
    }

    bool has_work = false;

  private:
    /// A loop such as `for (x = $col - 2; x <= $col + 2; ++x)`, whose length is the same for all.
    struct Window {
        CountedLoop loop;
        Value test;
        Linear length;
    };

    bool decide(const Op& op, const Edges& edges, FastBox& box) {
        analysis::Bounds& bounds = box.bounds;
        if (op.operands.size() != 2 || !is_pure(op) || !type(op.operands[0]).is_integer())
            return false;
        if (const Value axis = axis_behind(op, box)) {
            decided[op.result()] = axis;
            return true;
        }
        if (op.code == Opcode::remainder) {
            const auto turns = edges.turns(op.operands[0], op.operands[1]);
            if (!turns || !box.require(bounds.for_between(bounds.interval(op.operands[0]),
                                                          op.operands[1], *turns)))
                return false;
            wraps[op.result()] = bounds.strides.form(op.operands[0])
                                     .plus(bounds.strides.form(op.operands[1]), -*turns);
            return true;
        }
        if (op.code == Opcode::bit_and) return decide_mask(op, edges, box);
        const bool picks = op.code == Opcode::minimum || op.code == Opcode::maximum;
        if (picks ? edges.is_ambiguous(op) : !is_comparison(op.code)) return false;
        const auto is_about_to_change = [&](Value operand) {
            return std::ranges::any_of(bounds.strides.form(operand).terms, [&](const auto& term) {
                return waiting.contains(term.first) || decided.contains(term.first);
            });
        };
        if (picks && std::ranges::any_of(op.operands, is_about_to_change)) {
            waiting.insert(op.result());
            return false;
        }
        const auto side = edges.greater_side(op.operands[0], op.operands[1]);
        if (!side) return false;
        const Value big = op.operands[*side];
        const Value small = op.operands[1 - *side];
        const bool may_tie = picks || op.code == (*side == 0 ? Opcode::less : Opcode::less_equal);
        if (!box.require(bounds.for_order(big, small, may_tie ? 0 : 1))) return false;
        const bool truth = op.code == Opcode::not_equal || (op.code != Opcode::equal && *side == 1);
        decided[op.result()] = !picks ? boolean(truth) : op.code == Opcode::minimum ? small : big;
        return true;
    }

    /// In `($col + 1) & (size - 1)`, the size is meant to be a power of two.
    bool decide_mask(const Op& op, const Edges& edges, FastBox& box) {
        for (int side = 0; side < 2; ++side) {
            const Value position = op.operands[side];
            const Value mask = op.operands[1 - side];
            if (!edges.is_wrapped_by(position, mask) ||
                !box.require(box.bounds.for_keeping_bits(position, mask)))
                continue;
            decided[op.result()] = position;
            return true;
        }
        return false;
    }

    /// For the remainder `x - x / n * n`.
    [[nodiscard]] static const Op* division_behind(const Op& op, const Definitions& definitions) {
        const Op* product = op.code == Opcode::subtract
                                ? definitions.of(op.operands[1], Opcode::multiply)
                                : nullptr;
        for (int side = 0; side < 2 && product != nullptr; ++side) {
            const Op* division = definitions.of(product->operands[side], Opcode::divide);
            if (division != nullptr &&
                division->operands == Values{op.operands[0], product->operands[1 - side]})
                return division;
        }
        return nullptr;
    }

    /// What the position in a flat range comes to, divided by the length of its rows.
    [[nodiscard]] Value axis_behind(const Op& op, FastBox& box) const {
        const Definitions& definitions = box.bounds.strides.definitions;
        const Op* division = op.code == Opcode::divide || op.code == Opcode::remainder
                                 ? &op
                                 : division_behind(op, definitions);
        if (division == nullptr || division->operands[1] != launch.row_length) return {};
        const auto axis_in = [&](const Op* pair, int number) -> Value {
            for (int side = 0; side < 2 && pair != nullptr; ++side) {
                const Op* axis = definitions.of(pair->operands[side], Opcode::axis);
                if (axis != nullptr && axis->number == number) return axis->result();
            }
            return {};
        };
        const Op* position = definitions.of(
            analysis::before_cast(symbols, definitions, division->operands[0]), Opcode::add);
        const Value col = axis_in(position, 0);
        if (!col) return {};
        const Op* start = definitions.of(position->operands[position->operands[0] == col ? 1 : 0],
                                         Opcode::multiply);
        const Value row = axis_in(start, 1);
        const Value cols = launch.sizes[0];
        if (!row || std::ranges::count(start->operands, cols) == 0 ||
            !box.require(box.bounds.for_order(cols, launch.row_length, 0)) ||
            !box.require(box.bounds.for_order(launch.row_length, cols, 0)))
            return {};
        return op.code == Opcode::divide ? row : col;
    }

    bool find_window(const Op& op, FastBox& box) {
        const auto loop = analysis::counted(symbols, op);
        const analysis::Strides& strides = box.bounds.strides;
        if (!loop || type(loop->counter) != Scalar::i32 || strides.dependence.of(loop->first) == 0)
            return false;
        const Linear length = strides.difference(loop->limit, loop->first);
        const auto varies = [&](const auto& term) {
            return strides.dependence.of(term.first) != 0;
        };
        if (length.has_axes() || std::ranges::any_of(length.terms, varies) ||
            !box.require(box.bounds.for_counting(*loop))) {
            return false;
        }
        windows[op.label] = {*loop, loop->comparison->result(), length};
        return true;
    }

    void visit(Op op) override {
        if (op.code == Opcode::loop && windows.contains(op.label)) {
            count_window_from_zero(op, windows.at(op.label));
        } else if (is_pure(op) && decided.contains(op.result())) {
            return replace(op.result(),
                           convert(current(decided.at(op.result())), type(op.result()).scalar));
        } else if (is_pure(op) && wraps.contains(op.result())) {
            return replace(op.result(),
                           convert(computed(wraps.at(op.result())), type(op.result()).scalar));
        }
        keep(std::move(op));
    }

    [[nodiscard]] Value computed(Linear form) {
        for (const auto& [term, factor] : std::exchange(form.terms, {}))
            form.terms[current(term)] += factor;
        return analysis::compute(*this, form);
    }

    void count_window_from_zero(Op& op, const Window& window) {
        const CountedLoop& loop = window.loop;
        const Value length = computed(window.length);
        Region& body = op.regions.front();
        const Value steps = body.parameters[loop.parameter] = symbols.new_value(Scalar::i32);
        const Value next = body.ops.back().operands[loop.parameter] =
            symbols.new_value(Scalar::i32);
        // Other code may use the same comparison, which keeps its value.
        for (Op& inner : body.ops) {
            if (!is_pure(inner) || inner.result() != window.test) continue;
            for (Value& operand : inner.operands)
                operand = operand == loop.counter ? steps : length;
        }
        const Value first = std::exchange(op.operands[loop.parameter], integer(0));
        prepend(body, region([&] {
                    append({.code = Opcode::add,
                            .operands = {first, steps},
                            .results = {loop.counter}});
                    append({.code = Opcode::add,
                            .operands = {steps, integer(loop.step)},
                            .results = {next}});
                }));
    }

    const Launch& launch;
    Substitution decided;
    std::set<Value> waiting;       ///< For a later round.
    std::map<Value, Linear> wraps; ///< What each remainder comes to.
    std::map<Label, Window> windows;
};

/// A shifted position mostly wraps around just once, which takes no division.
void mark_wraps(const Symbols& symbols, Region& body) {
    const analysis::Strides strides(symbols, body);
    std::map<Value, Value> limits;
    walk(body, [&](Op& op) {
        if (const auto loop = analysis::counted(symbols, op)) limits[loop->counter] = loop->limit;
        if (op.code != Opcode::remainder || symbols.type(op.result()) != Scalar::i32 ||
            symbols.constant(op.operands[1]) || strides.dependence.of(op.operands[1]) != 0)
            return;
        const Linear& sum = strides.form(op.operands[0]);
        const auto is_step = [](std::int64_t factor) { return std::abs(factor) <= 1; };
        const auto goes_round = [&](const auto& term) {
            return term.second == 1 && limits.contains(term.first) &&
                   limits.at(term.first) == op.operands[1];
        };
        if ((sum.has_axes() && std::ranges::all_of(sum.axes, is_step) &&
             (sum.constant != 0 || !sum.terms.empty())) ||
            (!sum.has_axes() && std::ranges::any_of(sum.terms, goes_round)))
            op.number = 1;
    });
}

} // namespace

void find_interior(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    if (context.allows(Optimisation::interior)) mark_wraps(symbols, launch.general.body);
    if (!launch.group.empty() || !can_be_doubled(launch.general.body)) return;
    launch.fast = {clone(symbols, launch.general.body), launch.general.label};
    if (context.allows(Optimisation::interior) && unclamp_plain_indices(symbols, launch, host))
        fold(symbols, *launch.fast);
    if (context.allows(Optimisation::interior) && test_before_wrapping_loops(symbols, *launch.fast))
        fold(symbols, *launch.fast);
    if (context.allows(Optimisation::run_time_steps) &&
        count_stepping_loops(symbols, launch, host)) {
        fold(symbols, *launch.fast);
        hoist(symbols, *launch.fast);
    }
    const auto recount = [&] {
        if (context.allows(Optimisation::plain_loops))
            make_loops_plain(symbols, launch, host, context);
    };
    recount();
    for (int round = 0; round < most_rounds && context.allows(Optimisation::interior); ++round) {
        Interior interior(symbols, launch, host, context);
        if (!interior.has_work) break;
        launch.has_edges = true;
        interior.run(launch.fast->body);
        fold(symbols, *launch.fast);
        hoist(symbols, *launch.fast);
        recount();
    }
    while (context.allows(Optimisation::unroll) && unroll_windows(symbols, *launch.fast)) {
        fold(symbols, *launch.fast);
        if (contains(launch.fast->body, Opcode::declare)) {
            promote(symbols, *launch.fast);
            fold(symbols, *launch.fast);
        }
        hoist(symbols, *launch.fast);
    }
}

} // namespace bacon::passes
