#include "analysis/linear.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Follows which bytes of its own element an instance has stored, on every path to its end.
class Coverage {
  public:
    Coverage(const Symbols& symbols, const Launch& launch, const analysis::Strides& strides,
             const Op& declaration)
        : symbols(symbols), launch(launch), strides(strides), declaration(declaration) {}

    [[nodiscard]] bool is_complete() {
        follow(launch.general.body, 0);
        const int bytes = symbols.memory(declaration.memory).element_bytes;
        return bytes < 64 && at_exits[launch.general.label] == (Bytes{1} << bytes) - 1;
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
        const auto offset = symbols.integer(address.offset);
        if (!offset || *offset >= 64 || !fills_array(address.indices)) return 0;
        const Type type = symbols.type(store.operands.back());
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
                launch.sizes[axis->number] != declaration.operands[i]) {
                return false;
            }
            unused &= ~analysis::only(axis->number);
        }
        for (int axis = 0; axis < 3; ++axis) {
            const bool may_be_empty = symbols.integer(launch.sizes[axis]).value_or(0) <= 0;
            if ((unused & analysis::only(axis)) != 0 && may_be_empty) return false;
        }
        return true;
    }

    const Symbols& symbols;
    const Launch& launch;
    const analysis::Strides& strides;
    const Op& declaration;
    std::map<Label, Bytes> at_exits;
};

/// SETUP may return before it gets there.
bool is_sure_to_launch(const Function& host, const Launch& launch) {
    const auto returns = [&](const Op& op) { return exits_to(op, host.label); };
    for (const Op& op : host.body.ops) {
        if (launch.is_at(op)) return true;
        if (count_ops(op, returns) > 0) return false;
    }
    return false;
}

} // namespace

void skip_zeroing(const Symbols& symbols, const Launch& launch, Host& host,
                  const std::set<MemoryId>& read, Context& context) {
    if (!is_sure_to_launch(host.function, launch)) return;
    const analysis::Strides strides(symbols, launch.general.body);
    for (Op& op : host.function.body.ops) {
        if (op.code != Opcode::declare || symbols.memory(op.memory).space != Space::global ||
            read.contains(op.memory) || !Coverage(symbols, launch, strides, op).is_complete()) {
            continue;
        }
        op.skips_zeroing = true;
        context.notes.add(op.where, Note::not_zeroed, symbols.memory(op.memory).name);
    }
}

} // namespace bacon::passes
