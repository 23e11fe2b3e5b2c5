#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "messages/diagnostics.hh"
#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Says what a host value is computed from.
class Origins {
  public:
    Origins(const Kernel& kernel, const Plan& plan) : kernel(kernel), definitions(kernel.body) {
        definitions.add(plan.general);
    }

    /// Whether only constants and `const` parameters go into it, and perhaps arguments' extents.
    [[nodiscard]] bool is_fixed(Value value, bool extents_count) const {
        const analysis::Sources sources = analysis::sources_of(kernel, definitions, {value});
        return sources.axes == 0 && sources.outside.empty() &&
               std::ranges::all_of(sources.opaque, [&](Value source) {
                   const Op* op = definitions.of(source);
                   if (op == nullptr) return false;
                   if (op->code == Opcode::extent) return extents_count;
                   return op->code == Opcode::load && kernel.memory(op->memory).is_const &&
                          kernel.memory(op->memory).space == Space::argument;
               });
    }

  private:
    const Kernel& kernel;
    Definitions definitions;
};

} // namespace

Values specialise(Kernel& kernel, Plan& plan, Context& context) {
    const Origins origins(kernel, plan);
    const Definitions inside(plan.general);
    Builder host(kernel);
    Substitution on_host;
    Substitution extents;
    std::set<Value> fixed;
    walk(plan.general, [&](Op& op) {
        if (const auto loop = analysis::counted(kernel, op)) {
            for (const Value value :
                 analysis::sources_of(kernel, inside, {loop->first, loop->limit}).outside) {
                if (kernel.type(value).is_integer() && origins.is_fixed(value, false)) {
                    fixed.insert(value);
                }
            }
        }
        if (op.code != Opcode::declare || op.operands.empty()) return;
        host.where = op.where;
        for (Value& extent : op.operands) {
            if (kernel.constant(extent)) continue;
            if (!origins.is_fixed(extent, true)) {
                context.diagnostics.report(op.where, Message::array_size_varies,
                                           kernel.memory(op.memory).name);
                return;
            }
            extend(host, plan.before, [&] {
                const Value given = extent;
                extent = extents[given] = analysis::recompute(host, inside, given, on_host);
            });
            fixed.insert(extent);
        }
        plan.before.push_back({.code = Opcode::runtime,
                               .operands = op.operands,
                               .memory = op.memory,
                               .text = "grid.check_extents",
                               .where = op.where});
    });
    // The device might round an extent otherwise, and then check indices against too large a one.
    substitute(plan.general, extents);
    if (!plan.group.empty()) {
        extend(host, plan.before, [&] {
            plan.members =
                host.multiply(host.multiply(plan.group[0], plan.group[1]), plan.group[2]);
        });
        fixed.insert({plan.group[0], plan.group[1], plan.group[2], plan.members});
    }
    std::erase_if(fixed, [&](Value value) { return kernel.constant(value).has_value(); });
    return {fixed.begin(), fixed.end()};
}

} // namespace bacon::passes
