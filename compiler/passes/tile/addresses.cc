#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/tile/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Flattener : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::per_lane) op.code = Opcode::block;
        if (op.code == Opcode::convert && type(op.result()) == Scalar::i32 &&
            type(op.operands[0]).is_integer()) {
            originals[op.result()] = op.operands[0];
        }
        if (op.never_wraps && type(op.result()) == Scalar::i32 &&
            (op.code == Opcode::add || op.code == Opcode::subtract))
            sums[op.result()] = op;
        if (op.code == Opcode::load || op.code == Opcode::extract ||
            (is_pure(op) && std::ranges::any_of(
                                op.operands, [&](Value part) { return looked_up.contains(part); })))
            looked_up.insert(op.results.begin(), op.results.end());
        if (is_access(op) && op.rank > 0 && !type(op.operands[1]).is_vector()) {
            Address address = address_of(op);
            const bool is_looked_up = !op.mask && !accessed_type(symbols, op).is_vector() &&
                                      looked_up.contains(address.indices.back());
            // An index that is in range has the value of the `uint` or `long` that it came from,
            // and a driver can step through memory by that.
            for (Value& index : address.indices)
                index = as_long(op.in_bounds ? substituted(originals, index) : index);
            const Value offset =
                is_looked_up ? offset_in_row(address) : byte_offset(*this, address);
            op.operands =
                make_access(op.code, {.memory = op.memory, .offset = offset}, data_of(op)).operands;
            op.rank = 0;
            op.number = 0;
        }
        keep(std::move(op));
    }

    /// LLVM forgets that a sum does not wrap when it regroups it, and then widens it on every trip.
    [[nodiscard]] Value as_long(Value index, int depth = 4) {
        const auto sum = sums.find(index);
        if (sum == sums.end() || depth == 0) return convert(index, Scalar::i64);
        const Value first = as_long(sum->second.operands[0], depth - 1);
        return apply(sum->second.code, {first, as_long(sum->second.operands[1], depth - 1)});
    }

    /// The row's start comes last, where the printer adds it first, so that it can leave a loop.
    [[nodiscard]] Value offset_in_row(Address address) {
        const Value last = std::exchange(address.indices.back(), integer(0));
        const Value along =
            multiply(convert(last, Scalar::i64), integer(address.element_bytes, Scalar::i64));
        return add(along, byte_offset(*this, address));
    }

    Substitution originals;
    std::map<Value, Op> sums;  ///< Those of `int`s that never wrap.
    std::set<Value> looked_up; ///< What comes from data, and so follows no loop.
};

} // namespace

void flatten_addresses(Symbols& symbols, Function& function) {
    Flattener(symbols).run(function.body);
}

} // namespace bacon::passes
