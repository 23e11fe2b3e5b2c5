#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using analysis::Linear;

namespace {

constexpr std::int64_t widest_border = 64;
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

/// Guesses which comparisons only tell the border of the range from its interior. A wrong guess
/// costs speed alone: it leaves the fast box small.
class Edges {
  public:
    Edges(const Symbols& symbols, const Launch& launch, const Host& host)
        : strides(symbols, launch.fast->body) {
        strides.definitions.add(host.function.body);
        for (int axis = 0; axis < 3; ++axis) add_size(axis, launch.sizes[axis]);
        if (launch.row_length) add_size(0, launch.row_length);
        walk(launch.fast->body, [&](const Op& op) {
            if (const auto loop = analysis::counted(symbols, op)) {
                counters.insert(loop->counter);
                limits.emplace(loop->counter, strides.form(loop->limit));
                if (analysis::trip_count(symbols, *loop).value_or(widest_border + 1) <=
                    widest_border)
                    short_counters.insert(loop->counter);
                for (const Value bound : {loop->first, loop->limit}) {
                    add_radii(bound);
                    loop_ends.insert(bound);
                }
            }
            // A counter that is scaled by a step still only reaches around its instance.
            if (op.code == Opcode::multiply && strides.dependence.of(op) == 0 &&
                std::ranges::any_of(op.operands, [&](Value factor) { return is_counted(factor); }))
                counters.insert(op.result());
            if (is_access(op)) add_indices(address_of(op));
            // Such a loop may bring an index back into its range.
            if (op.code == Opcode::loop && op.operands.size() == 1 &&
                !analysis::counted(symbols, op))
                add_index(op.operands.front(), 0);
            if (op.code == Opcode::remainder && strides.form(op.operands[0]).constant != 0 &&
                !symbols.constant(op.operands[1]))
                wrapped.insert(op.operands[1]);
        });
    }

    /// Which of two values is the greater in the interior.
    [[nodiscard]] std::optional<int> greater_side(Value a, Value b) const {
        const Linear difference = halved(strides.form(a).plus(strides.form(b), -1));
        if (is_diagonal(difference)) return std::nullopt;
        for (const int sign : {1, -1}) {
            const Linear position = Linear{}.plus(difference, sign);
            if (!is_position(position)) continue;
            if (is_near_end(position)) return sign > 0 ? 1 : 0;
            if (is_near_start(position)) return sign > 0 ? 0 : 1;
        }
        return std::nullopt;
    }

    /// Whether it clamps a loop by one of two lengths that make up the range, as in a product of
    /// polynomials. Either may be the short one.
    [[nodiscard]] bool is_ambiguous(const Op& clamp) const {
        const Linear difference = strides.difference(clamp.operands[0], clamp.operands[1]);
        const auto is_part = [](const auto& term) { return term.second > 0; };
        for (int axis = 0; axis < 3 && loop_ends.contains(clamp.result()); ++axis) {
            const auto& parts = sizes[axis].front().terms;
            if (difference.axes[axis] != 0 && std::ranges::count_if(parts, is_part) > 1 &&
                std::ranges::any_of(difference.terms,
                                    [&](const auto& term) { return parts.contains(term.first); }))
                return true;
        }
        return false;
    }

    /// For `(position + k * size) % size`, the `k`.
    [[nodiscard]] std::optional<int> turns(Value dividend, Value size) const {
        for (const int k : {0, 1}) {
            const Linear position = strides.form(dividend).plus(strides.form(size), -k);
            // With nothing added, it is more likely a pattern that repeats.
            if (k == 0 && position.constant == 0 && position.terms.empty() &&
                !wrapped.contains(size))
                continue;
            const auto may_be_far = [&](const auto& term) {
                return !counters.contains(term.first) && !radii.contains(term.first) &&
                       !is_half_of_radius(term.first);
            };
            if (is_position(position) && is_near_start(position) &&
                std::ranges::none_of(position.terms, may_be_far) &&
                is_near_end(position.plus(strides.form(size), -1))) {
                return k;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_wrapped_by(Value value, Value mask) const {
        const Linear& position = strides.form(value);
        const Linear size = strides.form(mask).plus({.constant = 1});
        return is_position(position) && is_near_start(position) &&
               moving_part(position).terms == position.terms &&
               any_size(position, [&](const Linear& own) { return own == size; });
    }

  private:
    /// Whether it compares an axis with another of its length, or with a counter that runs as far,
    /// and so cuts the work in half.
    [[nodiscard]] bool is_diagonal(const Linear& difference) const {
        for (const auto& [term, factor] : difference.terms) {
            for (int axis = 0; axis < 3 && limits.contains(term); ++axis) {
                if (difference.axes[axis] == -factor && limits.at(term) == sizes[axis].front() &&
                    !limits.at(term).is_constant())
                    return true;
            }
        }
        const auto [least, most] = std::ranges::minmax_element(difference.axes);
        return *least < 0 && *most > 0 &&
               sizes[least - difference.axes.begin()].front() ==
                   sizes[most - difference.axes.begin()].front();
    }

    /// `abs(x)` compares x with -x.
    [[nodiscard]] Linear halved(const Linear& form) const {
        Linear half{.constant = form.constant / 2};
        for (int axis = 0; axis < 3; ++axis) half.axes[axis] = form.axes[axis] / 2;
        for (const auto& [term, factor] : form.terms) half.terms[term] = factor / 2;
        return half.plus(half) == form && !is_position(form) &&
                       !is_position(Linear{}.plus(form, -1))
                   ? half
                   : form;
    }

    [[nodiscard]] bool is_counted(Value value) const {
        return std::ranges::any_of(strides.form(value).terms,
                                   [&](const auto& term) { return counters.contains(term.first); });
    }

    /// A window's end may be clamped, as in `max(0, $x - reach)`.
    void add_radii(Value end, int depth = 0) {
        for (const auto& [term, factor] : strides.form(end).terms) {
            const Op* op = strides.definitions.of(term);
            if (strides.dependence.of(term) == 0) radii.insert(term);
            if (op == nullptr || (op->code != Opcode::minimum && op->code != Opcode::maximum))
                continue;
            for (const Value side : op->operands) {
                if (strides.form(side).has_axes() && depth < 2) add_radii(side, depth + 1);
            }
        }
    }

    /// A size that is the lesser of two is near both.
    void add_size(int axis, Value size) {
        const Linear& form = sizes[axis].emplace_back(strides.form(size));
        const Op* lesser = form.terms.size() == 1 && form.terms.begin()->second == 1
                               ? strides.definitions.of(form.terms.begin()->first, Opcode::minimum)
                               : nullptr;
        for (const Value side : lesser != nullptr ? lesser->operands : Values{})
            sizes[axis].push_back(strides.form(side));
    }

    void add_indices(const Address& address) {
        for (std::size_t i = 0; i < address.indices.size(); ++i) {
            for (int axis = 0; axis < 3; ++axis) {
                if (strides.dependence.of(address.indices[i]) == analysis::only(axis)) {
                    add_size(axis, address.extents[i]);
                }
            }
            add_index(address.indices[i], 0);
        }
    }

    void add_index(Value index, int depth) {
        const Linear& form = strides.form(index);
        if (form.has_axes()) indices.push_back(moving_part(form));
        for (const auto& [term, coefficient] : form.terms) {
            const Op* op = strides.definitions.of(term);
            if (op == nullptr || kind_of(op->code) != OpKind::arithmetic || depth > 3) continue;
            for (const Value operand : op->operands) add_index(operand, depth + 1);
        }
    }

    [[nodiscard]] Linear moving_part(Linear form) const {
        std::erase_if(form.terms, [&](const auto& term) { return !counters.contains(term.first); });
        form.constant = 0;
        return form;
    }

    /// Whether the form moves as an axis does, or as some index does.
    [[nodiscard]] bool is_position(const Linear& form) const {
        const Linear moving = moving_part(form);
        return moving.follows(0) || moving.follows(1) || moving.follows(2) ||
               std::ranges::count(indices, moving) > 0 ||
               (moving.has_axes() && std::ranges::count(indices, moving.axes, &Linear::axes) > 0 &&
                std::ranges::all_of(moving.terms, [&](const auto& term) {
                    return short_counters.contains(term.first);
                }));
    }

    [[nodiscard]] bool is_near_start(const Linear& position) const {
        return std::abs(position.constant) <= widest_border &&
               std::ranges::all_of(position.terms, [&](const auto& term) {
                   return counters.contains(term.first) ||
                          (radii.contains(term.first) && !is_size(position, term.first)) ||
                          (term.second > 0 && !is_size(position, term.first)) ||
                          is_half_of_radius(term.first);
               });
    }

    [[nodiscard]] bool is_half_of_radius(Value value) const {
        const Op* op = strides.definitions.of(value, Opcode::divide);
        return op != nullptr &&
               std::ranges::any_of(strides.form(op->operands[0]).terms,
                                   [&](const auto& term) { return radii.contains(term.first); });
    }

    [[nodiscard]] bool is_near_end(const Linear& position) const {
        return any_size(position, [&](const Linear& size) {
            return !is_near_start(position) && is_near_start(position.plus(size));
        });
    }

    [[nodiscard]] bool is_size(const Linear& position, Value value) const {
        return any_size(position, [&](const Linear& size) {
            return size.terms.contains(value) && size.terms.at(value) > 0;
        });
    }

    [[nodiscard]] bool any_size(const Linear& position,
                                const std::function<bool(const Linear&)>& test) const {
        for (int axis = 0; axis < 3; ++axis) {
            if (position.axes[axis] > 0 && std::ranges::any_of(sizes[axis], test)) return true;
        }
        return false;
    }

    analysis::Strides strides;
    std::array<std::vector<Linear>, 3> sizes;
    std::vector<Linear> indices;
    std::set<Value> counters;
    std::map<Value, Linear> limits; ///< Of the counters.
    std::set<Value> short_counters;
    std::set<Value> loop_ends;
    std::set<Value> radii;
    std::set<Value> wrapped; ///< The sizes that some shifted position wraps around.
};

/// Decides the edge tests of the fast body, and rewrites it with them gone.
class Interior : public Rewriter {
  public:
    Interior(Symbols& symbols, const Launch& launch, Host& host, Context& context)
        : Rewriter(symbols), launch(launch) {
        const Edges edges(symbols, launch, host);
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            if (decide(op, edges, box) || find_window(op, box)) {
                context.notes.add(op.where,
                                  windows.contains(op.label) && windows.at(op.label).counts_trips
                                      ? Note::trips_counted
                                      : Note::edge_test);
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
        bool counts_trips;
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

    /// What the position in a flat range comes to, divided by the length of its rows.
    [[nodiscard]] Value axis_behind(const Op& op, FastBox& box) const {
        if ((op.code != Opcode::divide && op.code != Opcode::remainder) ||
            op.operands[1] != launch.row_length)
            return {};
        const Definitions& definitions = box.bounds.strides.definitions;
        const auto axis_in = [&](const Op* pair, int number) -> Value {
            for (int side = 0; side < 2 && pair != nullptr; ++side) {
                const Op* axis = definitions.of(pair->operands[side], Opcode::axis);
                if (axis != nullptr && axis->number == number) return axis->result();
            }
            return {};
        };
        const Op* position = definitions.of(op.operands[0], Opcode::add);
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

    /// Whether it counts up in steps, as in `k += 2`, and so may stop well short of its limit.
    [[nodiscard]] static bool skips(const Op& op, const CountedLoop& loop) {
        const Op& guard = op.regions.front().ops[loop.guard];
        return loop.step > 1 && loop.test == CountedLoop::Test::before &&
               guard.operands.front() == loop.comparison->result();
    }

    bool find_window(const Op& op, FastBox& box) {
        const auto loop = analysis::counted(symbols, op);
        const analysis::Strides& strides = box.bounds.strides;
        if (!loop || type(loop->counter) != Scalar::i32 ||
            (strides.dependence.of(loop->first) == 0 && !skips(op, *loop)))
            return false;
        const Linear length = strides.difference(loop->limit, loop->first);
        const auto varies = [&](const auto& term) {
            return strides.dependence.of(term.first) != 0;
        };
        if (length.has_axes() || std::ranges::any_of(length.terms, varies) ||
            !box.require(box.bounds.for_counting(*loop))) {
            return false;
        }
        windows[op.label] = {*loop, loop->comparison->result(), length, skips(op, *loop)};
        return true;
    }

    void visit(Op op) override {
        if (op.code == Opcode::loop && windows.contains(op.label)) {
            count_from_zero(op, windows.at(op.label));
        } else if (is_pure(op) && decided.contains(op.result())) {
            return replace(op.result(), current(decided.at(op.result())));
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

    void count_from_zero(Op& op, const Window& window) {
        const CountedLoop& loop = window.loop;
        Value length = computed(window.length);
        if (window.counts_trips)
            length = divide(add(maximum(length, integer(0)), integer(loop.step - 1)),
                            integer(loop.step));
        const std::int64_t scale = window.counts_trips ? loop.step : 1;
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
                            .operands = {first, multiply(steps, integer(scale))},
                            .results = {loop.counter}});
                    append({.code = Opcode::add,
                            .operands = {steps, integer(loop.step / scale)},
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
    for (int round = 0; round < most_rounds && context.allows(Optimisation::interior); ++round) {
        Interior interior(symbols, launch, host, context);
        if (!interior.has_work) break;
        launch.has_edges = true;
        interior.run(launch.fast->body);
        fold(symbols, *launch.fast);
        hoist(symbols, *launch.fast);
    }
    while (context.allows(Optimisation::unroll) && unroll_windows(symbols, *launch.fast)) {
        fold(symbols, *launch.fast);
        hoist(symbols, *launch.fast);
    }
}

} // namespace bacon::passes
