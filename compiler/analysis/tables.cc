#include "analysis/tables.hh"

#include <numeric>

namespace bacon::analysis {

using namespace ir;

namespace {

std::int64_t bytes_within_reach(const Symbols& symbols, const Strides& strides, const Op& load,
                                int lane_axis) {
    const Memory& memory = symbols.memory(load.memory);
    if (load.rank == 0 && memory.space == Space::table) return std::ssize(memory.contents);
    if (load.rank == 0) return load.offsets.empty() ? 0 : load.offsets[1] - load.offsets[0];

    // Each lane may have chosen an array of its own. And a merged load may lie across two words.
    const Address address = address_of(load);
    Values row(address.indices.begin(), address.indices.end() - 1);
    row.insert(row.end(), address.extents.begin(), address.extents.end());
    const auto offset = symbols.integer(address.offset);
    if (strides.dependence.varies(row, lane_axis) || !offset ||
        std::gcd(*offset, load.number) % symbols.type(load.result()).scalar_bytes() != 0)
        return 0;
    return symbols.integer(load.operands[2 * load.rank]).value_or(0) * load.number;
}

/// Follows an index back to the lanes' axis, through what keeps neighbours in order.
class Scaling {
  public:
    Scaling(const Symbols& symbols, const Strides& strides, int lane_axis)
        : symbols(symbols), strides(strides), lane_axis(lane_axis) {}

    /// Whether it also rounds, as it must if it moves by less than a few elements.
    [[nodiscard]] bool of(Value index) { return is_smooth(index, deepest) && rounds; }

  private:
    static constexpr int deepest = 16;

    [[nodiscard]] bool varies(Value value) const {
        return strides.dependence.varies(value, lane_axis);
    }

    [[nodiscard]] bool is_smooth(Value value, int depth) {
        if (!varies(value) || strides.stride(value, lane_axis) == 1) return true;
        const Op* op = strides.definitions.of(value);
        if (op == nullptr || depth == 0 || !keeps_order(*op)) return false;
        const auto first = op->operands.begin() + (op->code == Opcode::select ? 1 : 0);
        return std::all_of(first, op->operands.end(),
                           [&](Value part) { return is_smooth(part, depth - 1); });
    }

    [[nodiscard]] bool keeps_order(const Op& op) {
        using enum Builtin;
        static const std::set steady{ceil, floor, fmax, fmin, rint, round, trunc};
        constexpr std::int64_t largest_factor = 1 << 16; // A larger one rather makes a hash.
        switch (op.code) {
        case Opcode::add:
        case Opcode::subtract:
        case Opcode::minimum:
        case Opcode::maximum:
        case Opcode::select: return true;
        case Opcode::multiply:
        case Opcode::multiply_add:
            return !(varies(op.operands[0]) && varies(op.operands[1])) &&
                   std::abs(symbols.integer(op.operands[1]).value_or(0)) <= largest_factor;
        case Opcode::divide:
        case Opcode::shift_right: rounds = true; return !varies(op.operands[1]);
        case Opcode::convert: rounds |= symbols.type(op.operands[0]).is_float(); return true;
        default: return op.code == Opcode::builtin && steady.contains(op.get<Builtin>());
        }
    }

    const Symbols& symbols;
    const Strides& strides;
    int lane_axis;
    bool rounds = false;
};

} // namespace

int table_bytes(const Symbols& symbols, const Strides& strides, const Op& load, int lane_axis) {
    if (load.code != Opcode::load || load.results.size() != 1) return 0;
    const Memory& memory = symbols.memory(load.memory);
    const Type type = symbols.type(load.result());
    if ((memory.space != Space::global && memory.space != Space::table) || memory.is_untyped ||
        !memory.choices.empty() || type.is_bool() || type.scalar_bytes() > 4 ||
        strides.stride(address_of(load), lane_axis) ||
        strides.is_nearby(address_of(load), lane_axis))
        return 0;
    const std::int64_t bytes = bytes_within_reach(symbols, strides, load, lane_axis);
    const int unit = picks_bytes(symbols, load) ? 1 : 4;
    return bytes > 0 && bytes % unit == 0 && bytes <= unit * most_table_entries
               ? static_cast<int>(bytes)
               : 0;
}

std::optional<Window> window_of(const Symbols& symbols, const Strides& strides, const Op& load,
                                int lane_axis) {
    if (load.code != Opcode::load || load.results.size() != 1 || load.rank == 0)
        return std::nullopt;
    const Memory& memory = symbols.memory(load.memory);
    const Address address = address_of(load);
    const auto varies = [&](Value value) { return strides.dependence.varies(value, lane_axis); };
    if (memory.space != Space::global || !memory.choices.empty() ||
        symbols.type(load.result()).is_bool() || !symbols.constant(address.offset) ||
        std::ranges::count_if(address.indices, varies) != 1 ||
        std::ranges::any_of(address.extents, varies) || strides.is_nearby(address, lane_axis))
        return std::nullopt;

    int index = load.rank - 1;
    std::int64_t step = load.number;
    for (; !varies(address.indices[index]) && step > 0; --index) {
        const std::int64_t extent = symbols.integer(address.extents[index]).value_or(0);
        step *= extent <= longest_short_axis ? extent : 0;
    }
    const bool suits =
        step > 0 && step <= 4 && Scaling(symbols, strides, lane_axis).of(address.indices[index]);
    return suits ? std::optional(Window{index, static_cast<int>(step)}) : std::nullopt;
}

bool picks_bytes(const Symbols& symbols, const Op& load) {
    return symbols.type(load.result()).scalar_bytes() == 1 && load.number <= 1;
}

} // namespace bacon::analysis
