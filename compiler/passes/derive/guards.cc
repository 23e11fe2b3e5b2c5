// A guard is a `select` between a product and zero.
#include "ir/rewriter.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes::derive {
namespace {

class GuardMerger : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    /// A value that is `product` where `holds`, and zero elsewhere.
    struct Guard {
        Value holds, product;
    };
    /// How far back through a product its factors' guards are looked for.
    static constexpr int deepest = 6;

    void visit(Op op) override {
        if (op.code == Opcode::launch) is_derived = op.has(Origin::derived);
        if (!is_derived || !is_pure(op) || !type(op.result()).is_float()) {
            const bool is_launch = op.code == Opcode::launch;
            keep(std::move(op));
            is_derived &= !is_launch;
            return;
        }
        if (op.code == Opcode::select && op.operands[2] == zero(type(op.result()))) {
            op.operands[1] = unguarded(op.operands[1], op.operands[0], deepest);
        } else if (op.code == Opcode::add && op.has(Order::any)) {
            if (const Value sum = as_masked_sum(op)) return replace(op.result(), sum);
        }
        arithmetic.emplace(op.result(), op);
        append(std::move(op));
    }

    [[nodiscard]] const Op* definition(Value value) const {
        const auto found = arithmetic.find(value);
        return found == arithmetic.end() ? nullptr : &found->second;
    }

    [[nodiscard]] std::optional<Guard> guard_of(Value value) {
        const Op* op = definition(value);
        if (op != nullptr && op->code == Opcode::select && op->operands[2] == zero(type(value)))
            return Guard{op->operands[0], op->operands[1]};
        return std::nullopt;
    }

    /// What the value is where `holds`.
    [[nodiscard]] Value unguarded(Value value, Value holds, int depth) {
        if (const auto guard = guard_of(value); guard && guard->holds == holds)
            return guard->product;
        const Op* op = definition(value);
        if (op == nullptr || depth == 0 ||
            (op->code != Opcode::multiply && op->code != Opcode::add && op->code != Opcode::negate))
            return value;
        Op copy = *op;
        for (Value& operand : copy.operands) operand = unguarded(operand, holds, depth - 1);
        if (copy.operands == op->operands) return value;
        copy.results.clear();
        return emit(std::move(copy), type(value));
    }

    /// `total + (holds ? a * b : 0)` as `holds ? total + a * b : total`, which is one instruction.
    [[nodiscard]] Value as_masked_sum(const Op& sum) {
        for (const std::size_t side : {1, 0}) {
            const Op* negation = definition(sum.operands[side]);
            const bool is_negated = negation != nullptr && negation->code == Opcode::negate;
            const auto guard = guard_of(is_negated ? negation->operands[0] : sum.operands[side]);
            const Op* product = guard ? definition(guard->product) : nullptr;
            if (product == nullptr || product->code != Opcode::multiply) continue;
            Op term = *product;
            term.results.clear();
            if (is_negated) term.operands[0] = apply(Opcode::negate, {term.operands[0]});
            const Value total = sum.operands[1 - side];
            const Value more = loose_sum(*this, total, emit(std::move(term), type(total)));
            return select(guard->holds, more, total);
        }
        return {};
    }

    bool is_derived = false;
    std::unordered_map<Value, Op> arithmetic;
};

} // namespace

void merge_guards(Symbols& symbols, Function& host) { GuardMerger(symbols).run(host.body); }

} // namespace bacon::passes::derive
