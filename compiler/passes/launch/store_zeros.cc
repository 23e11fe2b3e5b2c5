// In `if (is_border) return;` or `if (x > 0) out[$x] = x;`, an instance may leave its element of a
// new array alone. If it stores zero there instead, nobody has to clear the array first.
#include "analysis/linear.hh"
#include "ir/access.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_body_with_zeros = 300;

/// Follows whether an instance has stored its element, and makes every path do so.
class ZeroStorer : public Builder {
  public:
    ZeroStorer(Symbols& symbols, const Launch& launch, const Op& declaration, Type element)
        : Builder(symbols), launch(launch), declaration(declaration), element(element) {
        where = launch.where;
    }

    void complete(Region& region, bool is_stored) {
        for (Op& op : region.ops) {
            if (op.code == Opcode::store && op.memory == declaration.memory) is_stored = true;
            if (op.regions.empty()) continue;
            if (!is_stored && count_ops(op, [&](const Op& inner) { return is_own(inner); }) > 0)
                joins.insert(op.label);
            for (Region& inner : op.regions) complete(inner, is_stored);
            is_stored |= joins.contains(op.label);
        }
        const Op& last = region.ops.back();
        if (is_stored || last.code != Opcode::exit ||
            (last.label != launch.general.label && !joins.contains(last.label)))
            return;
        Region store = this->region([&] { store_zero(); });
        region.ops.insert(region.ops.end() - 1, store.ops.begin(), store.ops.end());
    }

  private:
    [[nodiscard]] bool is_own(const Op& op) const {
        return is_access(op) && op.memory == declaration.memory;
    }

    void store_zero() {
        Address own{.memory = declaration.memory,
                    .offset = integer(0),
                    .extents = declaration.operands,
                    .element_bytes = symbols.memory(declaration.memory).element_bytes};
        for (int axis = launch.rank - 1; axis >= 0; --axis) own.indices.push_back(this->axis(axis));
        store(own, zero(element));
    }

    const Launch& launch;
    const Op& declaration;
    Type element;
    std::set<Label> joins; ///< The constructs after which it is stored.
};

/// What the body stores, if it only ever stores the whole of its own element, outside any loop.
std::optional<Type> own_element(const Symbols& symbols, const Launch& launch,
                                const Op& declaration) {
    const Region& body = launch.general.body;
    const analysis::Strides strides(symbols, body);
    std::optional<Type> element;
    const auto touches = [&](const Op& op) {
        return op.memory &&
               std::ranges::count(memories_behind(symbols, op.memory), declaration.memory) > 0;
    };
    const auto does_more = [&](const Op& op) {
        if (op.code == Opcode::loop) return count_ops(op, touches) > 0;
        if (!touches(op)) return false;
        if (op.code != Opcode::store || op.memory != declaration.memory || op.rank != launch.rank)
            return true;
        const Address address = address_of(op);
        element = accessed_type(symbols, op);
        bool is_own = address.extents == declaration.operands &&
                      symbols.integer(address.offset) == 0 &&
                      element->scalar_bytes() * element->width == address.element_bytes;
        for (int axis = 0; axis < launch.rank; ++axis) {
            const analysis::Linear& form = strides.form(address.indices[launch.rank - 1 - axis]);
            is_own &= form.follows(axis) && form.constant == 0;
        }
        return !is_own;
    };
    return count_ops(body, does_more) == 0 ? element : std::nullopt;
}

} // namespace

void store_zeros(Symbols& symbols, Launch& launch, const Host& host) {
    if (!launch.group.empty() || size_of(launch.general.body) > largest_body_with_zeros) return;
    const Values sizes(launch.sizes.rend() - launch.rank, launch.sizes.rend());
    const std::set<MemoryId> filled_in_setup = written_memories(symbols, host.function.body);
    walk(host.function.body, [&](const Op& op) {
        const auto is_new = launch.new_arrays.find(op.memory);
        if (op.code != Opcode::declare || is_new == launch.new_arrays.end() || !is_new->second ||
            op.operands != sizes || filled_in_setup.contains(op.memory))
            return;
        if (const auto element = own_element(symbols, launch, op))
            ZeroStorer(symbols, launch, op, *element).complete(launch.general.body, false);
    });
}

} // namespace bacon::passes
