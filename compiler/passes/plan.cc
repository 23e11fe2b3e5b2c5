#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

bool uses_groups(const Kernel& kernel, const Region& body) {
    const auto is_shared = [&](const Op& op) {
        return op.code == Opcode::barrier ||
               (is_access(op) && kernel.memory(op.memory).space == Space::local);
    };
    return count_ops(body, is_shared) > 0;
}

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
    group.resize(3, host.integer(1));
    if (uses_groups(kernel, plan.general)) plan.group = group;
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
