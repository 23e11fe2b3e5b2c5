#include "analysis/cost.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Spreader : public Rewriter {
  public:
    Spreader(Symbols& symbols, int lanes) : Rewriter(symbols), lanes(lanes) {}

  private:
    void visit(Op op) override {
        if (!analysis::rounds_its_own_way(symbols, op) || type(op.result()).width == lanes)
            return keep(std::move(op));
        const Type whole = type(op.result());
        Values components;
        for (int first = 0; first < whole.width; first += lanes) {
            Values operands;
            for (const Value operand : op.operands) operands.push_back(lanes_from(operand, first));
            const Value results = builtin(op.get<Builtin>(), operands, {whole.scalar, lanes});
            for (int i = 0; i < std::min(lanes, whole.width - first); ++i)
                components.push_back(extract(results, i));
        }
        replace(op.result(), compose(components));
    }

    [[nodiscard]] Value lanes_from(Value vector, int first) {
        Values components;
        for (int i = first; i < first + lanes; ++i)
            components.push_back(extract(vector, i % type(vector).width));
        return compose(components);
    }

    int lanes;
};

} // namespace

void compute_maths_in_lanes(Symbols& symbols, Function& function, int lanes) {
    if (lanes > 1) Spreader(symbols, lanes).run(function.body);
}

} // namespace bacon::passes
