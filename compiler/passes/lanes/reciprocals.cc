// `byte / 255.0f` has so few dividends that a product can be tried on them all.
#include "analysis/ranges.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

#include <bit>
#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

constexpr analysis::Range few_dividends{INT16_MIN, UINT16_MAX};

/// One over a divisor, with twice the digits of a float.
struct Reciprocal {
    explicit Reciprocal(float divisor)
        : divisor(divisor), high(1 / divisor), low(static_cast<float>(1.0 / divisor - high)) {}

    [[nodiscard]] bool is_exact_for(const analysis::Range& dividends) const {
        // A power of two needs no help, and a device may flush a subnormal number to zero.
        if (!std::isnormal(low) || !std::isnormal(high * UINT16_MAX)) return false;
        for (std::int64_t number = dividends.low; number <= dividends.high; ++number) {
            const auto x = static_cast<float>(number);
            if (std::bit_cast<int>(std::fma(x, high, x * low)) != std::bit_cast<int>(x / divisor))
                return false;
        }
        return true;
    }

    float divisor, high, low;
};

class ReciprocalMultiplier : public Rewriter {
  public:
    ReciprocalMultiplier(Symbols& symbols, const Region& body) : Rewriter(symbols) {
        const Definitions definitions(body);
        walk(body, [&](const Op& op) {
            if (op.code != Opcode::divide || type(op.result()) != Scalar::f32) return;
            const auto divisor = symbols.constant(op.operands[1]);
            const Op* cast = definitions.of(op.operands[0], Opcode::convert);
            if (!divisor || cast == nullptr) return;
            const Reciprocal reciprocal(static_cast<float>(divisor->real()));
            const auto range =
                analysis::range_within(symbols, definitions, cast->operands.front(), few_dividends);
            if (range && reciprocal.is_exact_for(*range)) found.emplace(op.result(), reciprocal);
        });
    }

    std::map<Value, Reciprocal> found;

  private:
    void visit(Op op) override {
        if (op.code != Opcode::divide || !found.contains(op.result())) return keep(std::move(op));
        const Reciprocal& reciprocal = found.at(op.result());
        const Value x = op.operands.front();
        replace(op.result(),
                builtin(Builtin::fma, {x, real(reciprocal.high), multiply(x, real(reciprocal.low))},
                        Scalar::f32));
    }
};

} // namespace

void multiply_by_reciprocals(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::divide)) return;
    ReciprocalMultiplier multiplier(symbols, function.body);
    if (!multiplier.found.empty()) multiplier.run(function.body);
}

} // namespace bacon::passes
