#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Contractor : public Rewriter {
  public:
    Contractor(Symbols& symbols, bool may_fuse) : Rewriter(symbols), may_fuse(may_fuse) {}

  private:
    struct Product {
        std::int64_t expression;
        Values factors;
    };

    void visit(Op op) override {
        if (op.code == Opcode::launch || op.code == Opcode::reduce) {
            // The host also runs the function of a `reduce`, and it never fuses.
            const bool outside = std::exchange(is_on_device, op.code == Opcode::launch);
            keep(std::move(op));
            is_on_device = outside;
            return;
        }
        const bool sums = op.code == Opcode::add || op.code == Opcode::subtract;
        const std::int64_t expression =
            sums || op.code == Opcode::multiply ? std::exchange(op.number, 0) : 0;
        const bool may_regroup = sums && op.has(Order::any);
        if ((expression == 0 && !may_regroup) || !may_fuse || !is_on_device)
            return keep(std::move(op));
        if (!sums) products[op.result()] = {expression, op.operands};
        if (!sums || !fuse(op, expression)) keep(std::move(op));
    }

    bool fuse(const Op& sum, std::int64_t expression) {
        for (const int side : {1, 0}) {
            const auto product = products.find(sum.operands[side]);
            if (product == products.end() ||
                (product->second.expression != expression && !sum.has(Order::any)))
                continue;
            Values operands = product->second.factors;
            operands.push_back(sum.operands[1 - side]);
            if (sum.code == Opcode::subtract) {
                Value& negated = operands[side == 1 ? 0 : 2];
                negated = apply(Opcode::negate, {negated});
            }
            replace(sum.result(), emit({.code = Opcode::multiply_add,
                                        .operands = operands,
                                        .attribute = sum.attribute},
                                       type(sum.result())));
            return true;
        }
        return false;
    }

    bool may_fuse;
    bool is_on_device = false;
    std::unordered_map<Value, Product> products;
};

} // namespace

void contract(Symbols& symbols, Function& function, bool may_fuse) {
    Contractor(symbols, may_fuse).run(function.body);
}

} // namespace bacon::passes
