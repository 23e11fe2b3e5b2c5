// The oracle looks each array up as it goes, and so shares nothing with views and their analysis.
#include "analysis/pointees.hh"
#include "ir/rewriter.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class ArrayNumberer : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::memory_id && symbols.memory(op.memory).space == Space::global) {
            const Value share = call(Call::array_share, op.memory, {}, Scalar::i64);
            return replace(op.result(), call(Call::oracle_number, {share}, Scalar::i32));
        }
        if (!analysis::takes_pointer(op)) return keep(std::move(op));
        update_uses(op);
        const Value id = op.operands.back();
        const auto copy_of = [&](Op use) {
            Substitution fresh;
            use = clone(symbols, std::move(use), fresh);
            Values results = use.results;
            append(std::move(use));
            return results;
        };
        const auto on_array = [&](Label) {
            if (op.code == Opcode::byte_size)
                return Values{call(Call::oracle_bytes, {id}, Scalar::i64)};
            Op use = op;
            use.operands.pop_back();
            use.memory =
                symbols.add({.name = "array", .space = Space::global, .rank = 1, .is_view = true});
            adopt(use.memory, {integer(0)}, call(Call::oracle_share, {id}, Scalar::i64));
            return copy_of(std::move(use));
        };
        // Their ids are negative.
        replace(op.results,
                branch(less(id, integer(0)), on_array, [&](Label) { return copy_of(op); }));
    }
};

} // namespace

void number_arrays_at_run_time(Symbols& symbols, Function& host) {
    ArrayNumberer(symbols).run(host.body);
}

} // namespace bacon::passes
