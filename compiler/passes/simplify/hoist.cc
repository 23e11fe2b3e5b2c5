#include "ir/walk.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Hoister {
  public:
    Hoister(const Symbols& symbols, const Function& function)
        : symbols(symbols), written(written_memories(symbols, function.body)),
          levels(symbols.value_count()) {}

    /// Nothing rises above `floor`, which counts loops as `levels` does.
    void visit(Region& region, std::size_t floor) {
        for (const Value parameter : region.parameters) levels[parameter.index] = loops.size();
        std::vector<Op> kept;
        for (Op& op : region.ops) {
            std::size_t level = loops.size();
            if (can_move(op)) {
                level = floor;
                for_each_use(op, [&](Value use) { level = std::max(level, levels[use.index]); });
            }
            const bool is_loop = op.code == Opcode::loop;
            const bool is_open = is_loop || op.code == Opcode::block || op.code == Opcode::branch;
            if (is_loop) loops.push_back(&kept);
            if (op.code == Opcode::launch) written = written_memories(symbols, op.regions.front());
            for (Region& inner : op.regions) visit(inner, is_open ? floor : loops.size());
            if (is_loop) loops.pop_back();
            for (const Value result : op.results) levels[result.index] = level;
            (level < loops.size() ? *loops[level] : kept).push_back(std::move(op));
        }
        region.ops = std::move(kept);
    }

  private:
    [[nodiscard]] bool can_move(const Op& op) const {
        if (op.code == Opcode::load) return op.in_bounds && !written.contains(op.memory);
        return is_pure(op) && op.code != Opcode::memory_id && op.code != Opcode::byte_size;
    }

    const Symbols& symbols;
    std::set<MemoryId> written;
    std::vector<std::size_t> levels;     ///< How many loops are around each value's definition.
    std::vector<std::vector<Op>*> loops; ///< The ops just before each of the enclosing loops.
};

} // namespace

void hoist(Symbols& symbols, Function& function) {
    Hoister(symbols, function).visit(function.body, 0);
}

} // namespace bacon::passes
