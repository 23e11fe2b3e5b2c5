#include "analysis/loops.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class InductionReplacer : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::loop && !analysis::counted(symbols, op)) count_what_is_tested(op);
        const auto loop = analysis::counted(symbols, op);
        if (loop && std::abs(loop->step) == 1) {
            for (int i = 0; i < std::ssize(op.operands); ++i) {
                if (i != loop->parameter) follow_counter(op, i, *loop);
            }
        }
        keep(std::move(op));
    }

    /// Makes `i + c` the counter of a loop that goes on while `i + c < n`.
    void count_what_is_tested(Op& loop) {
        Region& body = loop.regions.front();
        const auto guard = std::ranges::find_if(
            body.ops, [](const Op& op) { return analysis::leaving_side(op).has_value(); });
        if (guard == body.ops.end()) return;
        const Definitions definitions(body);
        const Op* test = definitions.of(guard->operands.front());
        for (int side = 0; side < 2 && test != nullptr && is_comparison(test->code); ++side) {
            const Op* sum = definitions.of(test->operands[side], Opcode::add);
            for (int i = 0; i < std::ssize(body.parameters) && sum != nullptr; ++i) {
                const Value old = body.parameters[i];
                const Value step = analysis::step_of(symbols, loop, i);
                const Value shift = sum->operands[sum->operands[0] == old ? 1 : 0];
                if (step && std::ranges::count(sum->operands, old) == 1 &&
                    !definitions.has(shift) && std::ranges::count(body.parameters, shift) == 0)
                    return shift_counter(loop, i, sum->result(), shift, step);
            }
        }
    }

    void shift_counter(Op& loop, int parameter, Value sum, Value shift, Value step) {
        Region& body = loop.regions.front();
        const Value counter = symbols.new_value(type(sum));
        const Value old = std::exchange(body.parameters[parameter], counter);
        substitute(body, {{sum, counter}});
        prepend(body, region([&] {
                    append({.code = Opcode::subtract,
                            .operands = {counter, current(shift)},
                            .results = {old}});
                    body.ops.back().operands[parameter] = add(counter, step);
                }));
        loop.operands[parameter] = add(loop.operands[parameter], current(shift));
        changed = true;
    }

    void follow_counter(Op& op, int parameter, const analysis::CountedLoop& loop) {
        Region& body = op.regions.front();
        const Value old = body.parameters[parameter];
        const Type own = type(old);
        const Value step = analysis::step_of(symbols, op, parameter);
        if (!step) return;
        // Wrapping arithmetic is exact here, as long as the trips are counted in enough bits.
        const bool is_narrower = type(loop.counter).scalar_bytes() < own.scalar_bytes();
        if (is_narrower &&
            (type(loop.counter) != Scalar::i32 || analysis::may_be_endless(symbols, op)))
            return;
        Region prologue = region([&] {
            const Value counter = convert(loop.counter, own.scalar);
            const Value first = convert(loop.first, own.scalar);
            const Value trips = loop.step > 0 ? subtract(counter, first) : subtract(first, counter);
            append({.code = Opcode::add,
                    .operands = {op.operands[parameter], multiply(trips, step)},
                    .results = {old}});
        });
        // It is left unused, for `prune`.
        body.parameters[parameter] = body.ops.back().operands[parameter] = symbols.new_value(own);
        prepend(body, std::move(prologue));
        changed = true;
    }
};

} // namespace

bool replace_inductions(Symbols& symbols, Function& function) {
    InductionReplacer replacer(symbols);
    replacer.run(function.body);
    return replacer.changed;
}

} // namespace bacon::passes
