#include "passes/functions/worthy_loops.hh"

#include "analysis/loops.hh"
#include "analysis/packets.hh"
#include "analysis/shape.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Of a function's own variables, which always lie on the stack.
constexpr double largest_frame = 8 << 10;

struct LargeLoop {
    Op* op = nullptr;
    std::size_t end = 0; ///< The place of the first large loop that comes after those inside it.
    std::size_t first_alike = 0; ///< The place of the first with its shape.
    int copies = 0;              ///< Of which it is the first.
    std::set<MemoryId> own;      ///< The variables that it can take along.
    bool can_be_called = true;
    bool is_serial = false;
    bool has_stack = false; ///< It searches, with a variable that nothing reads afterwards.
    bool borrows_variables = false;
    bool is_of_packet =
        false; ///< It takes one pointer, where a loop inside takes dozens of vectors.
};

class Survey {
  public:
    Survey(const Symbols& symbols, Function& work_item, FunctionSettings settings)
        : symbols(symbols), settings(settings) {
        walk(work_item.body, [&](const Op& op) {
            if (!is_access(op)) return;
            ++accesses[op.memory];
            if (op.code != Opcode::store) ++reads[op.memory];
        });
        visit(work_item.body);
        compare_shapes();
    }

    [[nodiscard]] WorthyLoops worthy() const {
        WorthyLoops found;
        for (std::size_t i = 0; i < loops.size();) {
            const LargeLoop& loop = loops[i];
            // Behind a pointer, a variable could no longer be kept in registers. A stack never is.
            const bool is_shared =
                loops[loop.first_alike].copies > 1 && (loop.has_stack || !loop.borrows_variables);
            const bool is_worthy = loop.can_be_called &&
                                   (loop.is_of_packet || !holds_better_ones(i)) &&
                                   (loop.is_serial || is_shared);
            if (is_worthy) found[loop.op->label] = loop.own;
            i = is_worthy ? loop.end : i + 1;
        }
        return found;
    }

  private:
    using Counts = std::unordered_map<MemoryId, int>;
    using Declarations = std::unordered_map<MemoryId, const Op*>;

    /// Whole searches, and loops that have copies, are more likely to be shared than what is around
    /// them.
    [[nodiscard]] bool holds_better_ones(std::size_t outer) const {
        std::set<std::size_t> shapes;
        for (std::size_t i = outer + 1; i < loops[outer].end; ++i) {
            const LargeLoop& inner = loops[i];
            if (inner.can_be_called &&
                (inner.has_stack || inner.is_of_packet || !shapes.insert(inner.first_alike).second))
                return true;
        }
        return false;
    }

    void visit(Region& region) {
        Declarations declared;
        for (Op& op : region.ops) {
            if (op.code == Opcode::declare) declared[op.memory] = &op;
            const bool is_loop = op.code == Opcode::loop;
            const int size = is_loop ? size_of(op) : 0;
            if (is_loop && size < settings.smallest_loop) continue;
            const std::size_t place = loops.size();
            if (is_loop) by_size[size].push_back(place);
            if (is_loop) loops.push_back(described(op, declared));
            for (Region& inner : op.regions) visit(inner);
            if (is_loop) loops[place].end = loops.size();
        }
    }

    void compare_shapes() {
        for (const auto& [size, places] : by_size) {
            std::map<std::vector<std::int64_t>, std::size_t> shapes;
            for (const std::size_t place : places) {
                std::vector<std::int64_t> key;
                if (places.size() > 1) key = analysis::shape_of(symbols, *loops[place].op).key;
                loops[place].first_alike = shapes.try_emplace(std::move(key), place).first->second;
                ++loops[loops[place].first_alike].copies;
            }
        }
    }

    [[nodiscard]] double bytes_of(const Op& declaration) const {
        double bytes = symbols.memory(declaration.memory).element_bytes;
        for (const Value extent : declaration.operands) {
            const auto length = symbols.integer(extent);
            if (!length) return 2 * largest_frame;
            bytes *= static_cast<double>(std::max<std::int64_t>(*length, 1));
        }
        return bytes;
    }

    [[nodiscard]] LargeLoop described(Op& op, const Declarations& before) {
        const bool searches = !analysis::counted(symbols, op);
        LargeLoop loop{.op = &op,
                       .is_serial = op.has(LoopMode::per_lane) || (settings.lanes == 1 && searches),
                       .is_of_packet = static_cast<bool>(analysis::packet_of(symbols, op))};

        std::map<MemoryId, int> own_accesses;
        Counts own_reads;
        std::set<MemoryId> inside;
        double frame = 0;
        walk(op, [&](const Op& inner) {
            const Space space = inner.memory ? symbols.memory(inner.memory).space : Space::global;
            if (inner.code == Opcode::barrier || inner.code == Opcode::work_item ||
                (inner.code == Opcode::declare && space != Space::variable)) {
                loop.can_be_called = false;
            } else if (inner.code == Opcode::declare) {
                inside.insert(inner.memory);
                frame += bytes_of(inner);
            } else if (space == Space::variable && !inside.contains(inner.memory)) {
                ++own_accesses[inner.memory];
                if (inner.code != Opcode::store) ++own_reads[inner.memory];
            }
        });
        loop.can_be_called = loop.can_be_called && frame <= largest_frame;
        for (const auto& [variable, count] : own_accesses) {
            const auto declaration = before.find(variable);
            const bool is_near = declaration != before.end();
            const bool is_stack = is_near && own_reads[variable] == reads[variable] &&
                                  own_reads[variable] > 0 && own_reads[variable] < count;
            loop.has_stack = loop.has_stack || (searches && is_stack);
            if (is_near && count == accesses[variable] &&
                frame + bytes_of(*declaration->second) <= largest_frame) {
                frame += bytes_of(*declaration->second);
                loop.own.insert(variable);
            } else {
                loop.borrows_variables = true;
            }
        }
        return loop;
    }

    const Symbols& symbols;
    FunctionSettings settings;
    Counts accesses, reads;
    std::vector<LargeLoop> loops; ///< Each before those inside it.
    std::map<int, std::vector<std::size_t>> by_size;
};

} // namespace

WorthyLoops find_worthy_loops(const Symbols& symbols, Function& work_item,
                              FunctionSettings settings) {
    return Survey(symbols, work_item, settings).worthy();
}

} // namespace bacon::passes
