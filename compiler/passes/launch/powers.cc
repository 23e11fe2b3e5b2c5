#include "ir/rewriter.hh"
#include "passes/launch/passes.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

/// Squaring doubles an error, and OpenCL allows `pow` 16 ulp.
constexpr int highest_power = 16;

class Multiplier : public Rewriter {
  public:
    Multiplier(Symbols& symbols, Context& context) : Rewriter(symbols), context(context) {}

  private:
    void visit(Op op) override {
        if (!multiply_out(op)) keep(std::move(op));
    }

    bool multiply_out(const Op& op) {
        if (!op.has(Builtin::pow) && !op.has(Builtin::pown)) return false;
        const auto exponent = symbols.constant(op.operands[1]);
        const double power = exponent ? exponent->converted(Scalar::f64).real() : 0;
        if (!(power >= 1 && power <= highest_power) || power != std::floor(power)) return false;
        replace(op.result(), raised(op.operands[0], static_cast<int>(power)));
        context.notes.add(op.where, Note::power_multiplied_out);
        return true;
    }

    [[nodiscard]] Value raised(Value base, int power) {
        if (power == 1) return base;
        const Value root = raised(base, power / 2);
        const Value square = multiply(root, root);
        return power % 2 == 0 ? square : multiply(square, base);
    }

    Context& context;
};

} // namespace

void multiply_out_powers(Symbols& symbols, Function& function, Context& context) {
    Multiplier(symbols, context).run(function.body);
}

} // namespace bacon::passes
