#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/launch.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;

namespace {

/// The host's values for a memory's extents.
Values extents_of(Builder& host, MemoryId id) {
    Values extents;
    const Memory memory = host.kernel.memory(id);
    for (int i = 0; i < memory.rank && memory.parameter >= 0; ++i) {
        extents.push_back(
            host.emit({.code = Opcode::extent, .memory = id, .number = i}, Scalar::i32));
    }
    walk(host.kernel.body, [&](const Op& op) {
        if (op.code == Opcode::declare && op.memory == id) extents = op.operands;
    });
    return extents;
}

std::optional<std::string> atomic_for(const Partial& partial) {
    static const std::map<Opcode, std::string> names{
        {Opcode::add, "add"},     {Opcode::minimum, "min"}, {Opcode::maximum, "max"},
        {Opcode::bit_and, "and"}, {Opcode::bit_or, "or"},   {Opcode::bit_xor, "xor"}};
    const Type type = partial.types().front();
    const auto name = names.find(partial.single_operator().value_or(Opcode::exit));
    if (name == names.end() || !type.is_integer() || type.scalar_bytes() != 4) return std::nullopt;
    return name->second;
}

/// Whether two functions do the same. Their names would not tell: overloads and templates share
/// one.
bool are_alike(const Kernel& kernel, const Op& first, const Op& second) {
    std::vector<const Op*> others;
    walk(second.regions.front(), [&](const Op& op) { others.push_back(&op); });
    Substitution values;
    std::map<Label, Label> labels{{first.label, second.label}};
    bool alike = size_of(first.regions.front()) == std::ssize(others);
    const auto pair_up = [&](const Values& own, const Values& other) {
        alike = alike && std::ranges::equal(own, other, [&](Value a, Value b) {
                    values[a] = b;
                    return kernel.type(a) == kernel.type(b);
                });
    };
    pair_up(first.regions.front().parameters, second.regions.front().parameters);
    auto next = others.begin();
    walk(first.regions.front(), [&](const Op& op) {
        if (!alike) return;
        const Op& other = **next++;
        Values operands = op.operands;
        for (Value& operand : operands) operand = substituted(values, operand);
        alike = std::tie(op.code, operands, op.memory, op.rank, op.number, op.text) ==
                    std::tie(other.code, other.operands, other.memory, other.rank, other.number,
                             other.text) &&
                labels.try_emplace(op.label, other.label).first->second == other.label;
        pair_up(op.results, other.results);
        if (alike && op.code == Opcode::loop)
            pair_up(op.regions.front().parameters, other.regions.front().parameters);
    });
    return alike;
}

class Lowering : public Rewriter {
  public:
    Lowering(Kernel& kernel, Plan& plan, Context& context)
        : Rewriter(kernel), plan(plan), context(context), host(kernel) {
        const analysis::Strides strides(kernel, plan.general);
        walk(plan.general, [&](const Op& op) {
            if (op.code == Opcode::reduce) enrol(op, strides);
        });
        extend(host, plan.before, [&] {
            for (std::size_t i = 0; i < targets.size(); ++i) size(plan.reductions[i], targets[i]);
        });
    }

  private:
    /// What statements must have in common to share copies.
    struct Target {
        const Op* statement = nullptr; ///< The first of them, while the targets are enrolled.
        std::vector<Type> types;
        bool slots_are_elements = false; ///< If not, a slot starts at every scalar.
        std::vector<analysis::Linear> indices;
        bool is_scattered = false;
        Value uses_atomics;
    };

    void enrol(const Op& op, const analysis::Strides& strides) {
        const Address address = address_of(op);
        const auto offset = kernel.integer(address.offset);
        const Memory& memory = kernel.memory(op.memory);
        Reduction reduction{.partial = {kernel, op},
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
            plan.reductions.push_back(std::move(reduction));
            targets.push_back(target);
        }
        statements[op.label] = at;
        plan.reductions[at].owned &= owned_axes(targets[at], target);
        Values place = address.indices;
        place.push_back(address.offset);
        targets[at].is_scattered |=
            !analysis::sources_of(kernel, strides.definitions, place).opaque.empty();
    }

    [[nodiscard]] bool matches(std::size_t at, const Reduction& reduction,
                               const Target& target) const {
        return plan.reductions[at].target == reduction.target &&
               plan.reductions[at].offsets == reduction.offsets &&
               are_alike(kernel, *targets[at].statement, *target.statement) &&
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
        const Memory memory = kernel.memory(reduction.target);
        const auto wide = [&](std::int64_t number) { return host.integer(number, Scalar::i64); };
        reduction.slots = wide(memory.element_bytes / reduction.slot_bytes);
        for (const Value extent : extents_of(host, reduction.target)) {
            reduction.slots = host.multiply(reduction.slots, host.convert(extent, Scalar::i64));
        }
        const int bytes = reduction.partial.bytes();
        const bool is_grouped = !plan.group.empty();
        if ((target.is_scattered || is_grouped) && atomic_for(reduction.partial) &&
            context.allows("atomics")) {
            target.uses_atomics =
                is_grouped ? host.boolean(true)
                           : call(host, "grid.prefers_atomics",
                                  {host.multiply(reduction.slots, wide(bytes))}, Scalar::boolean);
            plan.needs_one_rank = plan.needs_one_rank || is_grouped;
            reduction.slots = host.select(target.uses_atomics, wide(0), reduction.slots);
        }
        Memory scratch{.name = memory.name,
                       .space = Space::global,
                       .element_bytes = bytes,
                       .rank = 2,
                       .where = reduction.where};
        reduction.copies = kernel.add(scratch);
        if (is_grouped) {
            scratch.space = Space::list;
            scratch.rank = 0;
            scratch.element_bytes = tagged_bytes(bytes);
            reduction.list = kernel.add(scratch);
            host.declare(reduction.list);
        } else {
            call(host, "grid.share", {host.integer(reduction.owned), reduction.slots, wide(bytes)});
        }
        context.note(reduction.where, "reduce",
                     "'" + memory.name + "' is combined " +
                         (is_grouped ? "after the launch, or by atomics" : "block by block"));
    }

    void visit(Op op) override {
        if (op.code != Opcode::reduce) return keep(std::move(op));
        const std::size_t at = statements.at(op.label);
        const Reduction& reduction = plan.reductions[at];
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
                                 .element_bytes = reduction.partial.bytes()};
            Op update = make_access(Opcode::reduce, record, data);
            op.operands = std::move(update.operands);
            std::tie(op.memory, op.rank, op.number) = std::tuple(update.memory, 1, update.number);
            append(std::move(op));
            return Values{};
        };
        const auto atomically = [&, offset = op.offsets.front()](Label) {
            Op atomic = make_access(Opcode::atomic, displaced(*this, address, offset), data);
            atomic.text = *atomic_for(reduction.partial);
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
        Values record = reduction.partial.of(*this, data);
        record.insert(record.begin(), slot);
        Op push = make_access(Opcode::push, start_of(reduction.list), record);
        push.offsets = {0};
        for (const int offset : reduction.partial.offsets())
            push.offsets.push_back(word_bytes + offset);
        append(std::move(push));
        return {};
    }

    Plan& plan;
    Context& context;
    Builder host;
    std::vector<Target> targets; ///< Beside `plan.reductions`.
    std::map<Label, std::size_t> statements;
};

} // namespace

void lower_reductions(Kernel& kernel, Plan& plan, Context& context) {
    if (contains(plan.general, Opcode::reduce)) Lowering(kernel, plan, context).run(plan.general);
}

} // namespace bacon::passes
