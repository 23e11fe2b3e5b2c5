#include "analysis/cost.hh"

#include "ir/walk.hh"

namespace bacon::analysis {

using namespace ir;

int cost_of(const Symbols& symbols, const Op& op) {
    using enum Builtin;
    static const std::set instructions{ceil, copysign, fabs, floor, fma, fmax, fmin, rint, trunc};
    if (op.code == Opcode::builtin) {
        if (instructions.contains(op.get<Builtin>())) return 1;
        if (symbols.type(op.result()).is_integer() || op.has(round)) return 3;
        return op.has(sqrt) ? cost_of_a_division : 30;
    }
    if (op.code == Opcode::divide || op.code == Opcode::remainder) {
        return symbols.constant(op.operands[1]) ? 4 : cost_of_a_division;
    }
    // It has to saturate.
    if (op.code == Opcode::convert && symbols.type(op.operands[0]).is_float() &&
        symbols.type(op.result()).is_integer())
        return 4;
    return kind_of(op.code) == OpKind::query ? 0 : 1;
}

bool rounds_its_own_way(const Symbols& symbols, const Op& op) {
    using enum Builtin;
    static const std::set exact{ceil, copysign, fabs,      fdim, floor, fma,       fmax, fmin, fmod,
                                logb, ldexp,    nextafter, rint, round, remainder, sqrt, trunc};
    return op.code == Opcode::builtin && symbols.type(op.result()).is_float() &&
           !exact.contains(op.get<Builtin>());
}

bool moves_narrow_lanes(const Symbols& symbols, const Op& access) {
    const Type type = accessed_type(symbols, access);
    return type.scalar_bytes() < 4 && access.number != 4;
}

bool is_cheaper_than_a_branch(const Symbols& symbols, const Region& region) {
    constexpr int branch_cost = 8;
    int cost = 0;
    for (const Op& op : region.ops) {
        if (op.code == Opcode::exit) break;
        if (!is_pure(op) && !(op.code == Opcode::load && op.in_bounds)) return false;
        cost += cost_of(symbols, op);
    }
    return cost <= branch_cost;
}

} // namespace bacon::analysis
