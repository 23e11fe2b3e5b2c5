#include "analysis/cost.hh"

#include "ir/walk.hh"

namespace bacon::analysis {

using namespace ir;

int cost_of(const Kernel& kernel, const Op& op) {
    static const std::set<std::string> instructions{"ceil", "copysign", "fabs", "floor", "fma",
                                                    "fmax", "fmin",     "rint", "trunc"};
    if (op.code == Opcode::builtin) {
        if (instructions.contains(op.text)) return 1;
        return op.text == "sqrt" || op.text == "rsqrt" ? 9 : 30;
    }
    if (op.code == Opcode::divide || op.code == Opcode::remainder) {
        return kernel.constant(op.operands[1]) ? 4 : 9;
    }
    return kind_of(op.code) == OpKind::query ? 0 : 1;
}

bool is_trifle(const Kernel& kernel, const Region& region) {
    constexpr int branch_cost = 8;
    int cost = 0;
    for (const Op& op : region.ops) {
        if (op.code == Opcode::exit) break;
        if (!is_pure(op) && !(op.code == Opcode::load && op.proved)) return false;
        cost += cost_of(kernel, op);
    }
    return cost <= branch_cost;
}

} // namespace bacon::analysis
