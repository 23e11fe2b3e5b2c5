#include "ir/rewriter.hh"
#include "passes/variant.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool has_one_right_result(const std::string& function) {
    static const std::set<std::string> exact{
        "ceil", "copysign", "fabs",      "fdim", "floor", "fma",       "fmax", "fmin", "fmod",
        "logb", "ldexp",    "nextafter", "rint", "round", "remainder", "sqrt", "trunc"};
    return exact.contains(function);
}

class Spreader : public Rewriter {
  public:
    Spreader(Kernel& kernel, int lanes) : Rewriter(kernel), lanes(lanes) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::builtin) return keep(std::move(op));
        const Type whole = type(op.result());
        if (!whole.is_float() || whole.width == lanes || has_one_right_result(op.text))
            return keep(std::move(op));
        Values components;
        for (int first = 0; first < whole.width; first += lanes) {
            Values operands;
            for (const Value operand : op.operands) operands.push_back(lanes_from(operand, first));
            const Value results = builtin(op.text, operands, {whole.scalar, lanes});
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

void compute_maths_in_lanes(Kernel& kernel, int lanes) {
    if (lanes > 1) Spreader(kernel, lanes).run(kernel.body);
}

} // namespace bacon::passes
