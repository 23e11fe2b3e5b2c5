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
        if (is_access(op) && op.rank > 0 && !type(op.operands[1]).is_vector()) {
            Address address = address_of(op);
            // An index that is in range has the value of the `uint` or `long` that it came from,
            // and a driver can step through memory by that.
            for (Value& index : address.indices)
                index = op.in_bounds ? substituted(originals, index) : index;
            const Value offset = byte_offset(*this, address);
            op.operands =
                make_access(op.code, {.memory = op.memory, .offset = offset}, data_of(op)).operands;
            op.rank = 0;
            op.number = 0;
        }
        keep(std::move(op));
    }

    Substitution originals;
};

} // namespace

void flatten_addresses(Symbols& symbols, Function& function) {
    Flattener(symbols).run(function.body);
}

} // namespace bacon::passes
