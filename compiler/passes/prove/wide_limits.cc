// In `for (int i = 0; i < n; ++i)` with a `size_t n`, it is not the counter that is compared.
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"

#include "ir/rewriter.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;

namespace {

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

} // namespace

bool narrow_limits(Symbols& symbols, Launch& launch, Host& host) {
    LimitNarrower narrower(symbols, launch, host);
    if (!narrower.tests.empty()) narrower.run(launch.fast->body);
    return !narrower.tests.empty();
}

} // namespace bacon::passes
