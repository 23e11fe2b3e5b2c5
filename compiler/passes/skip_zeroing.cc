#include "analysis/linear.hh"
#include "passes/launch.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Follows which bytes of its own element an instance has stored, on every path to its end.
class Coverage {
  public:
    Coverage(const Kernel& kernel, const Plan& plan, const analysis::Strides& strides,
             const Op& declaration)
        : kernel(kernel), plan(plan), strides(strides), declaration(declaration) {}

    [[nodiscard]] bool is_complete() {
        follow(plan.general, 0);
        const int bytes = kernel.memory(declaration.memory).element_bytes;
        return bytes < 64 && at_exits[plan.label] == (Bytes{1} << bytes) - 1;
    }

  private:
    using Bytes = std::uint64_t;

    void follow(const Region& region, Bytes stored) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::store && op.memory == declaration.memory) stored |= bytes_of(op);
            if (op.code == Opcode::exit)
                at_exits.try_emplace(op.label, stored).first->second &= stored;
            for (const Region& inner : op.regions) follow(inner, stored);
            if (!op.regions.empty()) stored = at_exits[op.label];
        }
    }

    [[nodiscard]] Bytes bytes_of(const Op& store) const {
        const Address address = address_of(store);
        const auto offset = kernel.integer(address.offset);
        if (!offset || *offset >= 64 || !fills_array(address.indices)) return 0;
        const Type type = kernel.type(store.operands.back());
        const int bytes = type.scalar_bytes() * (type.width == 3 ? 4 : type.width);
        return bytes < 64 ? ((Bytes{1} << bytes) - 1) << *offset : 0;
    }

    /// Whether the indices are the range's axes, in some order, and the extents are its sizes.
    [[nodiscard]] bool fills_array(const Values& indices) const {
        if (indices.size() != declaration.operands.size()) return false;
        analysis::Axes unused = analysis::all_axes;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const Op* axis = strides.definitions.of(indices[i], Opcode::axis);
            if (axis == nullptr || (unused & analysis::only(axis->number)) == 0 ||
                plan.sizes[axis->number] != declaration.operands[i]) {
                return false;
            }
            unused &= ~analysis::only(axis->number);
        }
        for (int axis = 0; axis < 3; ++axis) {
            const bool may_be_empty = kernel.integer(plan.sizes[axis]).value_or(0) <= 0;
            if ((unused & analysis::only(axis)) != 0 && may_be_empty) return false;
        }
        return true;
    }

    const Kernel& kernel;
    const Plan& plan;
    const analysis::Strides& strides;
    const Op& declaration;
    std::map<Label, Bytes> at_exits;
};

/// SETUP may return before it gets there.
bool is_sure_to_launch(const Kernel& kernel) {
    const auto returns = [&](const Op& op) { return exits_to(op, kernel.label); };
    for (const Op& op : kernel.body.ops) {
        if (op.code == Opcode::launch) return true;
        if (count_ops(op, returns) > 0) return false;
    }
    return false;
}

} // namespace

void skip_zeroing(Kernel& kernel, Plan& plan, Context& context) {
    const analysis::Strides strides(kernel, plan.general);
    std::set<MemoryId> read;
    const auto note_read = [&](const Op& op) {
        if (is_access(op) && op.code != Opcode::store) read.insert(op.memory);
    };
    walk(kernel.body, note_read);
    walk(plan.general, note_read);
    if (!is_sure_to_launch(kernel)) return;
    for (Op& op : kernel.body.ops) {
        if (op.code != Opcode::declare || kernel.memory(op.memory).space != Space::global ||
            read.contains(op.memory) || !Coverage(kernel, plan, strides, op).is_complete()) {
            continue;
        }
        op.proved = true;
        context.note(op.where, "zeroing",
                     "'" + kernel.memory(op.memory).name +
                         "' is fully written, so it is not zeroed");
    }
}

} // namespace bacon::passes
