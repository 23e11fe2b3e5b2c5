// Ways to look through the IR, and to copy it.
#pragma once

#include "ir/ir.hh"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

template <class Tag>
struct std::hash<bacon::ir::Id<Tag>> {
    std::size_t operator()(bacon::ir::Id<Tag> id) const { return id.index; }
};

namespace bacon::ir {

/// Visits each op, and then the ops inside it.
template <class RegionOrOp, class Visit>
void walk(RegionOrOp& root, const Visit& visit) {
    if constexpr (std::is_same_v<std::remove_const_t<RegionOrOp>, Op>) {
        visit(root);
        for (auto& region : root.regions) walk(region, visit);
    } else {
        for (auto& op : root.ops) walk(op, visit);
    }
}

template <class RegionOrOp, class Test>
[[nodiscard]] int count_ops(const RegionOrOp& root, const Test& test) {
    int count = 0;
    walk(root, [&](const Op& op) { count += test(op) ? 1 : 0; });
    return count;
}

template <class RegionOrOp>
[[nodiscard]] int size_of(const RegionOrOp& root) {
    return count_ops(root, [](const Op&) { return true; });
}

template <class RegionOrOp>
[[nodiscard]] bool contains(const RegionOrOp& root, Opcode code) {
    return count_ops(root, [&](const Op& op) { return op.code == code; }) > 0;
}

/// The operands, and the mask if there is one.
template <class AnyOp, class Visit>
void for_each_use(AnyOp& op, const Visit& visit) {
    for (auto& operand : op.operands) visit(operand);
    if (op.mask) visit(op.mask);
}

[[nodiscard]] inline bool is_pure(const Op& op) {
    const OpKind kind = kind_of(op.code);
    return kind == OpKind::arithmetic || kind == OpKind::query;
}
[[nodiscard]] inline bool is_access(const Op& op) { return kind_of(op.code) == OpKind::access; }
[[nodiscard]] inline bool is_write(const Op& op) {
    return is_access(op) && op.code != Opcode::load && op.code != Opcode::prefetch;
}
[[nodiscard]] inline bool is_construct(const Op& op) {
    return kind_of(op.code) == OpKind::construct;
}
[[nodiscard]] inline bool exits_to(const Op& op, Label label) {
    return op.code == Opcode::exit && op.label == label;
}

/// The type that an access to a named memory gives, or else the last that it takes.
[[nodiscard]] inline Type accessed_type(const Symbols& symbols, const Op& access) {
    return symbols.type(access.results.empty() ? access.operands.back() : access.result());
}

/// The values, other than constants, that `region` uses and does not define.
[[nodiscard]] std::set<Value> free_values(const Symbols& symbols, const Region& region);

[[nodiscard]] std::set<MemoryId> declared_memories(const Op& construct);

/// The memory itself, or the arrays that it stands for.
[[nodiscard]] std::vector<MemoryId> memories_behind(const Symbols& symbols, MemoryId memory);

/// The memories that an op, or any inside it, names or may reach by address.
[[nodiscard]] std::set<MemoryId> used_memories(const Symbols& symbols, const Op& root);

/// The memories whose contents `region` may change, but for what it writes through pointers.
[[nodiscard]] std::set<MemoryId> written_memories(const Symbols& symbols, const Region& region);

/// The arrays that `region` may reach by their addresses.
[[nodiscard]] std::set<MemoryId> chosen_arrays(const Symbols& symbols, const Region& region);

/// The launches of host code, in order.
[[nodiscard]] std::vector<Op*> launches_of(Function& host);

/// Whether the instances of a body share local memory or barriers.
[[nodiscard]] bool uses_groups(const Symbols& symbols, const Region& body);

/// Whether two accesses are written with the same address.
[[nodiscard]] bool is_same_place(const Op& a, const Op& b);

/// Whether the regions of two ops do the same with their parameters.
[[nodiscard]] bool are_alike(const Symbols& symbols, const Op& first, const Op& second);

using Substitution = std::unordered_map<Value, Value>;

[[nodiscard]] Value substituted(const Substitution& substitution, Value value);
void substitute(Region& region, const Substitution& substitution);
void retarget(Region& region, Label from, Label to);
void prepend(Region& body, Region prologue);

/// A copy with its own values, labels and declared memories. `substitution` is applied to the
/// values that it takes from outside, and learns the new name of each that it defines.
[[nodiscard]] Op clone(Symbols& symbols, Op op, Substitution& substitution);
[[nodiscard]] Region clone(Symbols& symbols, Region region, Substitution& substitution);
[[nodiscard]] Region clone(Symbols& symbols, Region region);

/// Finds the op that defines a value. Valid while the region stays as it is.
class Definitions {
  public:
    explicit Definitions(const Region& region) { add(region); }
    void add(const Region& region);
    void add(const Op& root);

    /// Null for constants, parameters and values from outside the region.
    [[nodiscard]] const Op* of(Value value) const;
    [[nodiscard]] const Op* of(Value value, Opcode code) const;
    /// Whether the region defines it, as a result or as a parameter of a region inside.
    [[nodiscard]] bool has(Value value) const { return ops.contains(value); }

  private:
    std::unordered_map<Value, const Op*> ops;
};

} // namespace bacon::ir
