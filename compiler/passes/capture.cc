#include "ir/rewriter.hh"
#include "messages/diagnostics.hh"
#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// OpenCL promises 1024 bytes of arguments, and arrays and the grid need some of them.
constexpr std::size_t most_scalar_arguments = 64;

/// The variables that `body` accesses and does not declare.
std::set<MemoryId> host_variables(const Kernel& kernel, const Region& body) {
    std::set<MemoryId> declared;
    std::set<MemoryId> used;
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::declare) declared.insert(op.memory);
        if (is_access(op) && kernel.memory(op.memory).space == Space::variable &&
            !declared.contains(op.memory)) {
            used.insert(op.memory);
        }
    });
    return used;
}

void copy_for_instance(Builder& builder, Region& body, MemoryId original) {
    Kernel& kernel = builder.kernel;
    const MemoryId copy = kernel.add(kernel.memory(original));
    std::set<Scalar> scalars;
    walk(body, [&](Op& op) {
        if (op.memory != original || op.code == Opcode::reduce) return;
        op.memory = copy;
        scalars.insert(accessed_type(kernel, op).scalar);
    });
    kernel.memory(copy).is_untyped = scalars.size() > 1;
    const Type unit = scalars.size() > 1 ? Scalar::u8 : *scalars.begin();
    Values extents;
    walk(kernel.body, [&](const Op& op) {
        if (op.code == Opcode::declare && op.memory == original) extents = op.operands;
    });
    builder.declare(copy, extents);
    Value bytes = builder.integer(kernel.memory(copy).element_bytes);
    for (const Value extent : extents) bytes = builder.multiply(bytes, extent);
    builder.count(builder.integer(0), bytes, builder.integer(unit.scalar_bytes()),
                  [&](Value offset) {
                      builder.store({.memory = copy, .offset = offset},
                                    builder.load({.memory = original, .offset = offset}, unit));
                  });
}

/// Moves loads from fixed places in the host's variables to the host.
class Capturer : public Rewriter {
  public:
    Capturer(Kernel& kernel, Plan& plan)
        : Rewriter(kernel), plan(plan), variables(host_variables(kernel, plan.general)) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::load || op.rank != 0 || !variables.contains(op.memory)) {
            return keep(std::move(op));
        }
        const Memory& memory = kernel.memory(op.memory);
        const Type loaded = type(op.result());
        const auto offset = kernel.integer(op.operands.front());
        if (!offset || *offset < 0 || memory.rank != 0 || loaded.is_vector() ||
            *offset > memory.element_bytes - loaded.scalar_bytes()) {
            return keep(std::move(op));
        }
        const auto [known, is_new] =
            moved.try_emplace({op.memory, *offset, loaded.scalar}, op.result());
        if (!is_new) return replace(op.result(), known->second);
        plan.before.push_back(std::move(op));
    }

    Plan& plan;
    std::set<MemoryId> variables;
    std::map<std::tuple<MemoryId, std::int64_t, Scalar>, Value> moved;
};

void prepend(Region& body, Region prologue) {
    body.ops.insert(body.ops.begin(), std::move_iterator(prologue.ops.begin()),
                    std::move_iterator(prologue.ops.end()));
}

/// Passes the excess through memory. Integers come first, since the host's proofs are about them.
void bundle_excess(Kernel& kernel, Plan& plan) {
    const std::set<Value> free = free_values(kernel, plan.general);
    if (free.size() <= most_scalar_arguments) return;
    Values scalars(free.begin(), free.end());
    std::stable_partition(scalars.begin(), scalars.end(),
                          [&](Value v) { return kernel.type(v).is_integer(); });
    scalars.erase(scalars.begin(), scalars.begin() + most_scalar_arguments);
    const int slot_bytes = 8;
    const MemoryId bundle =
        kernel.add({.name = "arguments",
                    .space = Space::global,
                    .element_bytes = slot_bytes * static_cast<int>(scalars.size()),
                    .where = plan.where});
    Builder builder(kernel);
    Substitution loaded;
    extend(builder, plan.before, [&] { builder.declare(bundle); });
    Region prologue = builder.region([&] {
        for (const Value scalar : scalars) {
            const Address slot = builder.start_of(bundle, slot_bytes * std::ssize(loaded));
            plan.before.push_back(make_access(Opcode::store, slot, {scalar}));
            loaded[scalar] = builder.load(slot, kernel.type(scalar));
        }
    });
    walk(plan.general, [&](Op& op) {
        if (op.code == Opcode::declare) return;
        for_each_use(op, [&](Value& use) { use = substituted(loaded, use); });
    });
    prepend(plan.general, std::move(prologue));
}

/// A group's arrays are made once, before anything else that its instances do.
void gather_local_arrays(Kernel& kernel, Plan& plan, Context& context) {
    const auto is_local = [&](const Op& op) {
        return op.memory && kernel.memory(op.memory).space == Space::local;
    };
    Region prologue;
    const std::function<void(Region&)> take = [&](Region& region) {
        std::erase_if(region.ops, [&](const Op& op) {
            if (op.code != Opcode::declare || !is_local(op)) return false;
            prologue.ops.push_back(op);
            return true;
        });
        for (Op& op : region.ops) std::ranges::for_each(op.regions, take);
    };
    take(kernel.body);
    walk(kernel.body, [&](const Op& op) {
        if (!is_local(op)) return;
        context.diagnostics.report(op.where, Message::local_array_in_setup,
                                   kernel.memory(op.memory).name);
    });
    // Those of BODY stay where they are until their extents have moved to the host.
    prepend(plan.general, std::move(prologue));
}

} // namespace

void privatise(Kernel& kernel) {
    Op* launch = find_launch(kernel);
    if (launch == nullptr) return;
    Region& body = launch->regions.front();
    std::set<MemoryId> stored;
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::store || op.code == Opcode::atomic) stored.insert(op.memory);
    });
    Builder builder(kernel);
    builder.where = launch->where;
    Region prologue = builder.region([&] {
        for (const MemoryId variable : host_variables(kernel, body)) {
            if (stored.contains(variable)) copy_for_instance(builder, body, variable);
        }
    });
    prepend(body, std::move(prologue));
}

void capture(Kernel& kernel, Plan& plan, Context& context) {
    gather_local_arrays(kernel, plan, context);
    Capturer(kernel, plan).run(plan.general);
    for (const MemoryId variable : host_variables(kernel, plan.general)) {
        kernel.memory(variable).space = Space::global;
    }
    bundle_excess(kernel, plan);
}

} // namespace bacon::passes
