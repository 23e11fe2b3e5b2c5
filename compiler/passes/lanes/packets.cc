#include "analysis/packets.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"
#include "passes/lanes/shuffles.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;

namespace {

/// A `permute` must reach all of a leaf's eight triangles.
constexpr int fewest_lanes = 8;

/// Finds the packets whose loops one lane can run for all the others.
class PacketSurvey {
  public:
    PacketSurvey(const Symbols& symbols, const Region& body)
        : symbols(symbols), dependence(symbols, body) {
        visit(body);
    }

    std::set<MemoryId> usable;

  private:
    void visit(const Region& region) {
        for (const Op& op : region.ops) {
            // Lanes that run one at a time are never there together.
            if (op.code == Opcode::loop && op.has(LoopMode::per_lane)) {
                const MemoryId packet = analysis::packet_of(symbols, op);
                if (packet && is_same_for_all(op, packet)) usable.insert(packet);
                continue;
            }
            for (const Region& inner : op.regions) visit(inner);
        }
    }

    /// It is not, for one, where each lane has chosen a mesh of its own.
    [[nodiscard]] bool is_same_for_all(Op loop, MemoryId packet) const {
        // A fault's report names an instance, and any will do.
        walk(loop, [](Op& op) {
            for (Region& side : op.regions)
                if (std::ranges::count(side.ops, Opcode::runtime, &Op::code) > 0) side.ops.clear();
        });
        const std::set<Value> inputs = free_values(symbols, loop.regions.front());
        const std::set<MemoryId> own = declared_memories(loop);
        const auto is_of_one_lane = [&](const Op& op) {
            return op.memory && symbols.memory(op.memory).space == Space::variable &&
                   op.memory != packet && !own.contains(op.memory);
        };
        return dependence.of(Values(inputs.begin(), inputs.end())) == 0 &&
               dependence.of(loop.operands) == 0 && loop.results.empty() &&
               count_ops(loop, is_of_one_lane) == 0;
    }

    const Symbols& symbols;
    analysis::Dependence dependence;
};

class PacketFitter : public Rewriter {
  public:
    PacketFitter(Symbols& symbols, const Layout& layout, std::set<MemoryId> usable)
        : Rewriter(symbols), layout(layout), usable(std::move(usable)) {}

  private:
    void visit(Op op) override {
        if (is_in_loop) return fit(std::move(op));
        if (op.code == Opcode::share) return replace(op.result(), slot_in(op.memory));
        if (op.code != Opcode::loop || !usable.contains(analysis::packet_of(symbols, op)))
            return keep(std::move(op));
        is_in_loop = true;
        fit(std::move(op));
        is_in_loop = false;
    }

    [[nodiscard]] Value slot_in(MemoryId packet) {
        if (!usable.contains(packet)) return integer(-1);
        return emit({.code = Opcode::lane, .number = layout.lane_axis}, Scalar::i32);
    }

    [[nodiscard]] bool is_too_wide(Value value) const {
        return type(value).width == analysis::width_of_packets && type(value).width > layout.lanes;
    }

    /// Of a constant, or of what was computed before the loop.
    [[nodiscard]] Value cut_short(Value vector) {
        if (symbols.constant(vector)) return splat(vector, layout.lanes);
        Values components;
        for (int i = 0; i < layout.lanes; ++i) components.push_back(extract(vector, i));
        return compose(components);
    }

    void retype(Values& values) {
        for (Value& value : values) {
            if (!is_too_wide(value)) continue;
            const Value fitted = symbols.new_value({type(value).scalar, layout.lanes});
            replace(std::exchange(value, fitted), fitted);
        }
    }

    void fit(Op op) {
        for (Value& operand : op.operands)
            if (is_too_wide(operand)) operand = cut_short(operand);
        if (op.code == Opcode::across) return replace(op.result(), combined(op));
        if (op.code == Opcode::permute) op.operands.front() = repeated(op.operands.front());
        if (op.code == Opcode::compose && is_too_wide(op.result()))
            op.operands.resize(layout.lanes);
        if (op.code == Opcode::extract) op.number %= layout.lanes;
        if (op.code == Opcode::declare) op.skips_zeroing = true;
        retype(op.results);
        for (Region& region : op.regions) retype(region.parameters);
        keep(std::move(op));
    }

    [[nodiscard]] Value repeated(Value table) {
        if (type(table).width == layout.lanes) return table;
        std::vector<int> positions(layout.lanes, -1);
        std::iota(positions.begin(), positions.begin() + type(table).width, 0);
        return pick(*this, {table}, positions);
    }

    [[nodiscard]] Value combined(const Op& across) {
        Value all = across.operands.front();
        for (int distance = layout.lanes / 2; distance > 0; distance /= 2) {
            std::vector<int> partners(layout.lanes, -1);
            std::iota(partners.begin(), partners.begin() + distance, distance);
            all = apply(opcode_of(across.get<Combiner>()), {all, pick(*this, {all}, partners)});
        }
        return extract(all, 0);
    }

    const Layout& layout;
    std::set<MemoryId> usable;
    bool is_in_loop = false;
};

} // namespace

bool fit_packets(Symbols& symbols, Function& function, const Layout& layout) {
    if (!contains(function.body, Opcode::share)) return false;
    const bool is_one_vector = layout.tile[0] * layout.tile[1] * layout.tile[2] == layout.lanes;
    std::set<MemoryId> usable;
    if (is_one_vector && layout.lanes >= fewest_lanes && layout.lanes <= analysis::width_of_packets)
        usable = PacketSurvey(symbols, function.body).usable;
    PacketFitter(symbols, layout, usable).run(function.body);
    return true;
}

} // namespace bacon::passes
