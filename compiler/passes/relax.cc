#include "ir/rewriter.hh"
#include "passes/launch.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

/// Squaring doubles an error, and OpenCL allows `pow` 16 ulp.
constexpr int highest_power = 16;

class Relaxer : public Rewriter {
  public:
    Relaxer(Kernel& kernel, const Region& body, Context& context)
        : Rewriter(kernel), context(context) {
        walk(body, [&](const Op& op) {
            for (const Value operand : op.operands) ++uses[operand];
        });
    }

  private:
    void visit(Op op) override {
        const bool on_floats = is_pure(op) && type(op.result()).is_float();
        if (on_floats && op.code == Opcode::multiply && !op.unfused && uses[op.result()] == 1) {
            products[op.result()] = op.operands;
        }
        const bool sums = op.code == Opcode::add || op.code == Opcode::subtract;
        if (on_floats && sums && context.allows("fuse") && fuse(op)) return;
        if (op.code == Opcode::builtin && context.allows("builtins") && multiply_out(op)) return;
        keep(std::move(op));
    }

    bool fuse(const Op& sum) {
        for (const int side : {1, 0}) {
            const auto product = products.find(sum.operands[side]);
            if (product == products.end()) continue;
            Values operands = product->second;
            operands.push_back(sum.operands[1 - side]);
            if (sum.code == Opcode::subtract) {
                Value& negated = operands[side == 1 ? 0 : 2];
                negated = apply(Opcode::negate, {negated});
            }
            replace(sum.result(), apply(Opcode::multiply_add, operands));
            return true;
        }
        return false;
    }

    bool multiply_out(const Op& op) {
        if (op.text != "pow" && op.text != "pown") return false;
        const auto exponent = kernel.constant(op.operands[1]);
        const double power = exponent ? exponent->converted(Scalar::f64).real() : 0;
        if (!(power >= 1 && power <= highest_power) || power != std::floor(power)) return false;
        replace(op.result(), raised(op.operands[0], static_cast<int>(power)));
        context.note(op.where, "builtins", "a constant power is multiplied out");
        return true;
    }

    [[nodiscard]] Value raised(Value base, int power) {
        if (power == 1) return base;
        const Value root = raised(base, power / 2);
        const Value square = multiply(root, root);
        return power % 2 == 0 ? square : multiply(square, base);
    }

    Context& context;
    std::unordered_map<Value, int> uses;
    std::unordered_map<Value, Values> products;
};

} // namespace

void relax(Kernel& kernel, Plan& plan, Context& context) {
    if (!context.options.exact) Relaxer(kernel, plan.general, context).run(plan.general);
}

} // namespace bacon::passes
