// Has a loop's guard compare one of its parameters with one limit, so that it is seen to count.
#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class TestSimplifier : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    void visit(Op op) override {
        if (op.code != Opcode::loop) return keep(std::move(op));
        update_uses(op);
        if (!analysis::counted(symbols, op)) count_what_is_tested(op);
        join_limits(op);
        count_up(op);
        keep(std::move(op));
    }

    /// Makes `i + c` the counter of a loop that goes on while `i + c < n`, in the type of the test.
    void count_what_is_tested(Op& loop) {
        Region& body = loop.regions.front();
        const Definitions definitions(body);
        const auto guard = std::ranges::find_if(body.ops, [](const Op& op) {
            const auto side = analysis::leaving_side(op);
            return side && op.regions[*side].ops.back().code != Opcode::fault;
        });
        const Op* test =
            guard != body.ops.end() ? definitions.of(guard->operands.front()) : nullptr;
        if (test == nullptr || !is_comparison(test->code)) return;
        for (const Value tested : test->operands) {
            const Value own = before_change_of_sign(tested, definitions);
            const Op* sum = definitions.of(own, Opcode::add);
            for (int i = 0; i < std::ssize(body.parameters); ++i) {
                const Value old = body.parameters[i];
                const Value step = analysis::step_of(symbols, loop, i);
                if (!step || tested == old) continue;
                if (own == old) return shift_counter(loop, i, tested, zero(type(old)), step);
                if (sum == nullptr || std::ranges::count(sum->operands, old) != 1) continue;
                const Value shift = sum->operands[sum->operands[0] == old ? 1 : 0];
                if (!definitions.has(shift) && std::ranges::count(body.parameters, shift) == 0)
                    return shift_counter(loop, i, tested, shift, step);
            }
        }
    }

    [[nodiscard]] Value before_change_of_sign(Value value, const Definitions& definitions) const {
        const Op* cast = definitions.of(value, Opcode::convert);
        if (cast == nullptr || !type(value).is_integer()) return value;
        const Type from = type(cast->operands.front());
        return from.is_integer() && from.scalar_bytes() == type(value).scalar_bytes()
                   ? cast->operands.front()
                   : value;
    }

    void shift_counter(Op& loop, int parameter, Value tested, Value shift, Value step) {
        Region& body = loop.regions.front();
        const Scalar own = type(tested).scalar;
        const Value counter = symbols.new_value(own);
        const Value old = std::exchange(body.parameters[parameter], counter);
        const Value own_step = convert(step, own);
        substitute(body, {{tested, counter}});
        prepend(body, region([&] {
                    append({.code = Opcode::subtract,
                            .operands = {convert(counter, type(old).scalar), shift},
                            .results = {old}});
                    body.ops.back().operands[parameter] = add(counter, own_step);
                }));
        loop.operands[parameter] = convert(add(loop.operands[parameter], shift), own);
        changed = true;
    }

    /// `while (left--)` only counts trips. What else moves is more simply told by the trips made.
    void count_up(Op& loop) {
        using Test = analysis::CountedLoop::Test;
        const auto counting = analysis::counted(symbols, loop);
        if (!counting || counting->step != -1 || counting->test == Test::up_to ||
            (counting->test == Test::before && symbols.integer(counting->limit).value_or(-1) < 0))
            return;
        Region& body = loop.regions.front();
        const Value next = body.ops.back().operands[counting->parameter];
        const auto uses_of = [&](Value value) {
            return count_ops(
                body, [&](const Op& op) { return std::ranges::count(op.operands, value) > 0; });
        };
        if (uses_of(counting->counter) != 2 || uses_of(next) != 1 ||
            std::ranges::count(body.ops.back().operands, next) != 1)
            return;
        const Value first = counting->test == Test::until
                                ? counting->first
                                : maximum(counting->first, counting->limit);
        const Value trips = subtract(first, counting->limit);
        for (Op& op : body.ops) {
            if (op.results == Values{next}) op.operands[1] = integer(1, type(next));
            if (&op != counting->comparison) continue;
            std::ranges::replace(op.operands, counting->limit, trips);
            std::swap(op.operands[0], op.operands[1]);
        }
        loop.operands[counting->parameter] = zero(type(next));
        changed = true;
    }

    /// `i < a && i < b` is `i < min(a, b)`.
    void join_limits(Op& loop) {
        const auto counting = analysis::counted(symbols, loop);
        if (!counting) return;
        Region& body = loop.regions.front();
        Definitions inside(Region{});
        inside.add(loop);
        const auto pair =
            std::ranges::find(body.ops, body.ops[counting->guard].operands, &Op::results);
        if (pair == body.ops.end() || pair->code != Opcode::bit_and) return;
        Values limits;
        for (const Value half : pair->operands) {
            const Op* test = inside.of(half, Opcode::less);
            if (test == nullptr || test->operands[0] != counting->counter ||
                inside.has(test->operands[1]))
                return;
            limits.push_back(test->operands[1]);
        }
        pair->code = Opcode::less;
        pair->operands = {counting->counter, minimum(limits[0], limits[1])};
        changed = true;
    }
};

} // namespace

bool simplify_loop_tests(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop)) return false;
    TestSimplifier simplifier(symbols);
    simplifier.run(function.body);
    return simplifier.changed;
}

} // namespace bacon::passes
