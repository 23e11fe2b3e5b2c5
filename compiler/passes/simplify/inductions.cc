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
        const auto loop = analysis::counted(symbols, op);
        if (loop && std::abs(loop->step) == 1) {
            for (int i = 0; i < std::ssize(op.operands); ++i) {
                if (i != loop->parameter) follow_counter(op, i, *loop);
            }
        }
        keep(std::move(op));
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
