// A slice's accesses have as many indices as any array could need, and `flat` has extents of its
// own. The other passes compare indices, and so need every access to have its memory's shape.
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class SliceFitter : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    void visit(Op op) override {
        if (op.code == Opcode::declare) declared[op.memory] = op.operands;
        if (op.code == Opcode::extent) given[op.result()] = {op.memory, op.number};
        if (is_access(op) && op.rank > 0) {
            const Op fitted = make_access(op.code, fit(address_of(op)), data_of(op));
            op.operands = fitted.operands;
            op.rank = fitted.rank;
            op.number = fitted.number;
        }
        keep(std::move(op));
    }

    [[nodiscard]] Address fit(Address address) {
        const int rank = is_one_row(address.memory) ? 1 : symbols.memory(address.memory).rank;
        if (!is_one_row(address.memory) && !has_own_shape(address))
            return {.memory = address.memory, .offset = byte_offset(*this, address)};
        address.indices.erase(address.indices.begin(), address.indices.end() - rank);
        address.extents.erase(address.extents.begin(), address.extents.end() - rank);
        return address;
    }

    /// Such an array has no slices, and no other shape.
    [[nodiscard]] bool is_one_row(MemoryId id) const {
        return std::ranges::all_of(memories_behind(symbols, id),
                                   [&](MemoryId array) { return symbols.memory(array).rank == 1; });
    }

    [[nodiscard]] bool has_own_shape(const Address& address) const {
        const Memory& memory = symbols.memory(address.memory);
        const int extra = static_cast<int>(address.extents.size()) - memory.rank;
        if (extra < 0 || memory.rank == 0 || memory.has_many_ranks) return false;
        for (int i = 0; i < std::ssize(address.extents); ++i) {
            const Value extent = address.extents[i];
            if (i < extra ? symbols.integer(extent) != 1
                          : !is_extent(extent, address.memory, i - extra))
                return false;
        }
        return true;
    }

    [[nodiscard]] bool is_extent(Value value, MemoryId memory, std::int64_t dimension) const {
        if (declared.contains(memory)) return declared.at(memory)[dimension] == value;
        return given.contains(value) && given.at(value) == std::pair(memory, dimension);
    }

    std::map<MemoryId, Values> declared;
    std::map<Value, std::pair<MemoryId, std::int64_t>> given; ///< The extents of parameters.
};

} // namespace

void fit_slices(Symbols& symbols, Function& function) { SliceFitter(symbols).run(function.body); }

} // namespace bacon::passes
