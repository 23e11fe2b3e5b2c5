#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/reduce/list_records.hh"
#include "passes/reduce/passes.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;

namespace {

/// Not every device has atomics of 8 bytes, so only a kernel that needs them anyway gets those.
std::optional<Atomic> atomic_for(const Partial& partial, bool was_atomic) {
    const Type type = partial.types().front();
    const auto code = partial.single_operator();
    if (!code || code == Opcode::subtract || !type.is_integer() ||
        (type.scalar_bytes() != 4 && !was_atomic))
        return std::nullopt;
    return ir::atomic_for(*code);
}

class Lowering : public Rewriter {
  public:
    Lowering(Symbols& symbols, Launch& launch, Host& host, Context& context)
        : Rewriter(symbols), launch(launch), host(host), context(context), builder(symbols) {
        const analysis::Strides strides(symbols, launch.general.body);
        walk(launch.general.body, [&](const Op& op) {
            if (op.code == Opcode::reduce) enrol(op, strides);
        });
        builder.extend(host.before, [&] {
            for (std::size_t i = 0; i < targets.size(); ++i) size(reductions[i], targets[i]);
        });
    }

    Reductions reductions;

  private:
    /// What statements must have in common to share copies.
    struct Target {
        const Op* statement = nullptr; ///< The first of them, while the targets are enrolled.
        std::vector<Type> types;
        bool slots_are_elements = false; ///< If not, a slot starts at every scalar.
        std::vector<analysis::Linear> indices;
        bool is_scattered = false;
        bool was_atomic = false;
        Value uses_atomics;
    };

    void enrol(const Op& op, const analysis::Strides& strides) {
        const Address address = address_of(op);
        const auto offset = symbols.integer(address.offset);
        const Memory& memory = symbols.memory(op.memory);
        Reduction reduction{.partial = {symbols, op, Sums::compensated},
                            .in_doubles = {symbols, op, Sums::doubles},
                            .plain = {symbols, op, Sums::plain},
                            .target = op.memory,
                            .offsets = op.offsets,
                            .owned = analysis::all_axes,
                            .where = op.where};
        Target target{&op, reduction.partial.types(), offset && op.rank == memory.rank};
        reduction.slot_bytes = target.slots_are_elements ? memory.element_bytes : 8;
        for (std::size_t i = 0; i < op.offsets.size(); ++i) {
            if (target.slots_are_elements) {
                reduction.offsets[i] += static_cast<int>(*offset);
            } else {
                reduction.slot_bytes =
                    std::gcd(reduction.slot_bytes, target.types[i].scalar_bytes());
            }
        }
        for (const Value index : address.indices) target.indices.push_back(strides.form(index));
        std::size_t at = 0;
        while (at < targets.size() && !matches(at, reduction, target)) ++at;
        if (at == targets.size()) {
            reductions.push_back(std::move(reduction));
            targets.push_back(target);
        }
        statements[op.label] = at;
        reductions[at].owned &= owned_axes(targets[at], target);
        Values place = address.indices;
        place.push_back(address.offset);
        targets[at].was_atomic |= op.get<Operator>().was_atomic;
        targets[at].is_scattered |=
            targets[at].was_atomic ||
            !analysis::sources_of(symbols, strides.definitions, place).opaque.empty();
    }

    [[nodiscard]] bool matches(std::size_t at, const Reduction& reduction,
                               const Target& target) const {
        return reductions[at].target == reduction.target &&
               reductions[at].offsets == reduction.offsets &&
               are_alike(symbols, *targets[at].statement, *target.statement) &&
               targets[at].slots_are_elements == target.slots_are_elements;
    }

    [[nodiscard]] static Axes owned_axes(const Target& first, const Target& other) {
        Axes owned = 0;
        for (std::size_t i = 0; i < std::min(first.indices.size(), other.indices.size()); ++i) {
            for (int axis = 0; axis < 3; ++axis) {
                if (first.indices[i].follows(axis) && first.indices[i] == other.indices[i]) {
                    owned |= analysis::only(axis);
                }
            }
        }
        return owned;
    }

    void size(Reduction& reduction, Target& target) {
        const Memory memory = symbols.memory(reduction.target);
        const auto wide = [&](std::int64_t number) { return builder.integer(number, Scalar::i64); };
        reduction.slots = wide(memory.element_bytes / reduction.slot_bytes);
        for (const Value extent : extents_on_host(builder, host.function, reduction.target)) {
            reduction.slots =
                builder.multiply(reduction.slots, builder.convert(extent, Scalar::i64));
        }
        const int bytes = reduction.bytes();
        const bool is_grouped = !launch.group.empty();
        if ((target.is_scattered || is_grouped) &&
            atomic_for(reduction.partial, target.was_atomic) &&
            context.allows(Optimisation::atomics)) {
            target.uses_atomics =
                is_grouped ? builder.boolean(true)
                           : builder.call(Call::grid_prefers_atomics,
                                          {builder.multiply(reduction.slots, wide(bytes))},
                                          Scalar::boolean);
            launch.needs_one_rank = launch.needs_one_rank || is_grouped;
            reduction.slots = builder.select(target.uses_atomics, wide(0), reduction.slots);
        }
        Memory scratch{.name = memory.name,
                       .space = Space::global,
                       .element_bytes = bytes,
                       .rank = 2,
                       .where = reduction.where};
        reduction.copies = symbols.add(scratch);
        if (is_grouped) {
            scratch.space = Space::list;
            scratch.rank = 0;
            scratch.element_bytes = tagged_bytes(bytes);
            reduction.list = symbols.add(scratch);
            builder.declare(reduction.list);
        } else {
            builder.call(Call::grid_share,
                         {builder.integer(reduction.owned), reduction.slots, wide(bytes)});
        }
        // The library's own variables are placed at the user's call, and mean nothing there.
        if (memory.where == reduction.where) return;
        context.notes.add(reduction.where,
                          is_grouped ? Note::combined_afterwards : Note::combined_by_blocks,
                          memory.name);
    }

    void visit(Op op) override {
        if (op.code != Opcode::reduce) return keep(std::move(op));
        const std::size_t at = statements.at(op.label);
        const Reduction& reduction = reductions[at];
        const Target& target = targets[at];
        const Address address = address_of(op);
        const Values data = data_of(op);
        const auto into_copies = [&](Label) {
            const Value slot = slot_of(address, reduction, target);
            if (reduction.list) return push_partial(reduction, slot, data);
            const Address record{.memory = reduction.copies,
                                 .offset = integer(0),
                                 .indices = {slot},
                                 .extents = {convert(reduction.slots, Scalar::i32)},
                                 .element_bytes = reduction.bytes()};
            Op update = make_access(Opcode::reduce, record, data);
            op.operands = std::move(update.operands);
            std::tie(op.memory, op.rank, op.number) = std::tuple(update.memory, 1, update.number);
            append(std::move(op));
            return Values{};
        };
        const auto atomically = [&, offset = op.offsets.front()](Label) {
            Op atomic = make_access(Opcode::atomic, displaced(*this, address, offset), data);
            atomic.attribute = *atomic_for(reduction.partial, target.was_atomic);
            emit(std::move(atomic), type(data.front()));
            return Values{};
        };
        if (target.uses_atomics) {
            branch(target.uses_atomics, atomically, into_copies);
        } else {
            into_copies({});
        }
    }

    [[nodiscard]] Value slot_of(const Address& address, const Reduction& reduction,
                                const Target& target) {
        Value slot = integer(0);
        for (std::size_t i = 0; i < address.indices.size(); ++i) {
            slot = add(multiply(slot, address.extents[i]), address.indices[i]);
        }
        if (target.slots_are_elements) return slot;
        const Value inside =
            divide(address.offset, integer(reduction.slot_bytes, type(address.offset)));
        return add(multiply(slot, integer(address.element_bytes / reduction.slot_bytes)),
                   convert(inside, Scalar::i32));
    }

    Values push_partial(const Reduction& reduction, Value slot, const Values& data) {
        Values record = reduction.partial.toggled(*this, reduction.partial.of(*this, data));
        record.insert(record.begin(), slot);
        Op push = make_access(Opcode::push, start_of(reduction.list), record);
        push.offsets = {0};
        for (const int offset : reduction.partial.offsets())
            push.offsets.push_back(word_bytes + offset);
        append(std::move(push));
        return {};
    }

    Launch& launch;
    const Host& host;
    Context& context;
    Builder builder;             ///< Of host code.
    std::vector<Target> targets; ///< Beside `reductions`.
    std::map<Label, std::size_t> statements;
};

} // namespace

Reductions lower_reductions(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    if (!contains(launch.general.body, Opcode::reduce)) return {};
    Lowering lowering(symbols, launch, host, context);
    lowering.run(launch.general.body);
    return std::move(lowering.reductions);
}

} // namespace bacon::passes
