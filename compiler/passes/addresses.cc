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
        if (is_access(op) && op.rank > 0 && !type(op.operands[1]).is_vector()) {
            const Value offset = byte_offset(*this, address_of(op));
            op.operands =
                make_access(op.code, {.memory = op.memory, .offset = offset}, data_of(op)).operands;
            op.rank = 0;
            op.number = 0;
        }
        keep(std::move(op));
    }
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
