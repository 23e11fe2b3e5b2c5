#include "ir/rewriter.hh"
#include "passes/launch/passes.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

/// Squaring doubles an error, and OpenCL allows `pow` 16 ulp.
constexpr int highest_power = 16;
/// A GPU may be 3 ulp off in a quotient or a root.
constexpr double highest_power_of_those = 3.5;
constexpr double highest_power_in_quarters = 1.75;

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
        const bool is_natural = power >= 1 && power == std::floor(power);
        const double highest = is_natural                           ? highest_power
                               : 2 * power == std::floor(2 * power) ? highest_power_of_those
                                                                    : highest_power_in_quarters;
        if (power == 0 || 4 * power != std::floor(4 * power) || std::abs(power) > highest)
            return false;
        replace(op.result(), raised(op.operands[0], power));
        context.notes.add(op.where, Note::power_multiplied_out);
        return true;
    }

    [[nodiscard]] Value raised(Value base, double power) {
        const Type own = type(base);
        const auto inverse = [&](Value value) { return divide(real(1, own), value); };
        const int whole = static_cast<int>(std::abs(power));
        if (whole == std::abs(power)) return multiplied(power < 0 ? inverse(base) : base, whole);
        // Such a power takes -0 and minus infinity as positive.
        base =
            select(equal(base, real(-HUGE_VAL, own)), real(HUGE_VAL, own), add(base, real(0, own)));
        const int quarters = static_cast<int>(4 * std::abs(power)) % 4;
        if (whole == 0) return power < 0 ? inverse(root(base, quarters)) : root(base, quarters);
        if (power < 0) base = inverse(base);
        return multiply(multiplied(base, whole), root(base, quarters));
    }

    [[nodiscard]] Value root(Value base, int quarters) {
        const Value half = builtin(Builtin::sqrt, {base}, type(base));
        if (quarters == 2) return half;
        const Value quarter = builtin(Builtin::sqrt, {half}, type(base));
        return quarters == 1 ? quarter : multiply(half, quarter);
    }

    [[nodiscard]] Value multiplied(Value base, int power) {
        if (power == 1) return base;
        const Value root = multiplied(base, power / 2);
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
