#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

Plan open_plan(Kernel& kernel, Op& launch) {
    Plan plan{.label = launch.label,
              .where = launch.where,
              .rank = launch.rank,
              .sizes = {launch.operands.begin(), launch.operands.begin() + 3},
              .general = std::move(launch.regions.front())};
    launch.regions.clear();
    Builder host(kernel);
    host.where = plan.where;
    Values group(launch.operands.begin() + 3, launch.operands.end());
    extend(host, plan.before, [&] {
        call(host, "grid.open", plan.sizes);
        if (!group.empty()) call(host, "grid.group", group);
    });
    const auto is_shared = [&](const Op& op) {
        return op.code == Opcode::barrier ||
               (is_access(op) && kernel.memory(op.memory).space == Space::local);
    };
    group.resize(3, host.integer(1));
    if (count_ops(plan.general, is_shared) > 0) plan.group = group;
    plan.is_packing = kernel.new_value(Scalar::boolean);
    kernel.names[plan.is_packing] = "is_packing";
    return plan;
}

void find_atomics(Kernel& kernel, Plan& plan, Context& context) {
    walk(plan.general, [&](const Op& op) {
        if (op.code != Opcode::atomic || kernel.memory(op.memory).space != Space::global) return;
        plan.needs_one_rank = true;
        context.note(op.where, "cluster",
                     "on a cluster the launch runs whole, because of this atomic");
    });
}

} // namespace bacon::passes
