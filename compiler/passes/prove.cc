#include "passes/bounds.hh"
#include "passes/launch.hh"
#include "passes/scalar.hh"

namespace bacon::passes {

using namespace ir;

namespace {

using Extents = std::map<std::int64_t, Value>;

/// The host's values for the extents of each array.
std::map<MemoryId, Extents> extents_of_arrays(const Kernel& kernel) {
    std::map<MemoryId, Extents> extents;
    walk(kernel.body, [&](const Op& op) {
        if (op.code == Opcode::extent) extents[op.memory].emplace(op.number, op.result());
        for (int i = 0; op.code == Opcode::declare && i < std::ssize(op.operands); ++i)
            extents[op.memory].emplace(i, op.operands[i]);
    });
    return extents;
}

/// Says whether the access is safe to make even where it is not reached.
bool prove_access(const Kernel& kernel, Bounds& bounds, const Op& access, const Extents& own) {
    const Address address = address_of(access);
    const Memory& memory = kernel.memory(access.memory);
    const auto offset = kernel.integer(address.offset);
    if (memory.space != Space::global || access.rank != memory.rank || !offset || *offset < 0 ||
        *offset >= memory.element_bytes) {
        return false;
    }
    bool is_safe = true;
    for (int i = 0; i < access.rank; ++i) {
        is_safe = bounds.require_between(address.indices[i], address.extents[i]) &&
                  bounds.holds_for_all(address.indices[i]) && is_safe;
        // After `p = c ? a : b`, an access to `a` has the extents of whichever was chosen.
        is_safe = is_safe && own.contains(i) && own.at(i) == address.extents[i];
    }
    return is_safe;
}

} // namespace

void prove(Kernel& kernel, Plan& plan, Context& context) {
    if (!plan.fast) return;
    Bounds bounds(kernel, plan);
    Substitution passed;
    std::set<const Op*> safe;
    std::map<MemoryId, Extents> extents = extents_of_arrays(kernel);
    bounds.for_each_op([&](const Op& op) {
        if (op.code == Opcode::in_range && bounds.require_between(op.operands[0], op.operands[1])) {
            passed[op.result()] = kernel.value_of({Scalar::boolean, 1});
            context.note(op.where, "prove", "indices are checked once, on the host");
        } else if (op.code == Opcode::in_range) {
            context.note(op.where, "slow",
                         "an index has no bound that the host knows, so each is checked");
        }
        const bool is_plain = op.code == Opcode::load || op.code == Opcode::store;
        if (is_plain && prove_access(kernel, bounds, op, extents[op.memory])) safe.insert(&op);
    });
    walk(*plan.fast, [&](Op& op) {
        op.proved = safe.contains(&op) || (is_pure(op) && bounds.is_exact(op.result()));
    });
    substitute(*plan.fast, passed);
    as_kernel(kernel, *plan.fast, plan.label, [&] {
        fold(kernel);
        hoist(kernel);
    });
}

} // namespace bacon::passes
