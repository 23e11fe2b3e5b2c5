// A scalar loop waits for its total on every trip, and a sum is ready sooner than a multiply-add.
#include "ir/rewriter.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Unfuser : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    void visit(Op op) override {
        if (op.has(LoopMode::spread) || op.has(LoopMode::spread_wide)) {
            update_uses(op);
            return append(std::move(op));
        }
        if (op.code == Opcode::multiply_add && op.has(Order::any)) {
            op.code = Opcode::add;
            op.operands = {op.operands[2], multiply(op.operands[0], op.operands[1])};
        }
        keep(std::move(op));
    }
};

} // namespace

void unfuse_totals(Symbols& symbols, Function& function) { Unfuser(symbols).run(function.body); }

} // namespace bacon::passes
