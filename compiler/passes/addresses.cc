#include "ir/rewriter.hh"
#include "passes/variant.hh"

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
                index = op.proved ? substituted(originals, index) : index;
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

Value byte_offset(Builder& builder, const Address& address) {
    const auto wide = [&](Value value) { return builder.convert(value, Scalar::i64); };
    Value element = builder.zero(Scalar::i64);
    for (std::size_t i = 0; i < address.indices.size(); ++i) {
        element = builder.add(builder.multiply(element, wide(address.extents[i])),
                              wide(address.indices[i]));
    }
    return builder.add(
        builder.multiply(element, builder.integer(address.element_bytes, Scalar::i64)),
        wide(address.offset));
}

void flatten_addresses(Kernel& kernel) { Flattener(kernel).run(kernel.body); }

} // namespace bacon::passes
