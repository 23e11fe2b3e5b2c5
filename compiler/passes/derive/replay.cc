// Running the scope's ops, for the first time or again.
#include "passes/derive/arrays.hh"
#include "passes/derive/partials.hh"
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {

Values Reverser::now(Values some) const {
    for (Value& value : some) value = now(value);
    return some;
}

MemoryId Reverser::now(MemoryId memory) const {
    const auto found = versions.find(memory);
    return found == versions.end() ? memory : found->second;
}

Op Reverser::now(const Op& op) const {
    Op copy = shell_of(op);
    copy.operands = now(op.operands);
    copy.results = now(op.results);
    copy.memory = now(op.memory);
    copy.is_sole_writer = false;
    return copy;
}

void Reverser::run(const Ops& ops) {
    for (const Op* op : ops) run(*op);
}

void Reverser::run(const Op& op) {
    where = op.where;
    if (op.code == Opcode::declare) return run_declaration(op);
    if (op.code == Opcode::print && !is_first_run) return;
    if (is_write(op) && finished.contains(op.memory)) return;
    if (is_write(op) && is_outside(op.memory)) return run_outer_write(op);
    const bool leaves = op.code == Opcode::exit || op.code == Opcode::repeat;
    if (leaves && !labels.contains(op.label)) return exit(escape);

    if (op.code == Opcode::launch) is_in_first_launch = is_first_run;
    Op copy = copy_of(op, [&](const Op& inner) { run(inner); });
    if (op.code == Opcode::launch) is_in_first_launch = false;
    if (leaves) copy.label = labels.at(op.label);
    if (op.code == Opcode::fault && !is_first_run) copy.number = repeated(op.number);
    if (op.code == Opcode::launch && !is_first_run) copy.attribute = Origin::derived;
    if (instance != nullptr && instance->loose_sums.contains(&op)) copy.attribute = Order::any;
    if (op.is_sole_writer && instance != nullptr && instance->scratch.contains(op.memory))
        copy.memory = instance->scratch.at(op.memory);
    append(std::move(copy));
    if (is_first_run && has_met_pole && is_pure(op) && poles.watch(op.result())) look_for_pole(op);
}

void Reverser::look_for_pole(const Op& op) {
    for (std::size_t operand = 0; operand < op.operands.size(); ++operand) {
        if (!poles.may_meet(op, operand)) continue;
        const Value each = is_at_pole(*this, now(op), operand);
        Value some = extract(each, 0);
        for (int i = 1; i < type(each).width; ++i) some = either(some, extract(each, i));
        when(some, [&] {
            if (!is_in_first_launch) return store(start_of(has_met_pole), integer(1));
            append_reduce(*this, start_of(has_met_pole), {integer(1)}, {0}, "max",
                          [&](const Values& old, const Values& fresh) {
                              return Values{maximum(old[0], fresh[0])};
                          });
        });
    }
}

/// With values and a label of its own. The caller appends it.
Op Reverser::copy_of(const Op& op, const std::function<void(const Op&)>& run_inner) {
    const auto renew = [&](const Values& some) {
        for (const Value value : some) {
            const Value fresh = values[value] = symbols.new_value(type(value));
            if (symbols.names.contains(value)) symbols.names[fresh] = symbols.names.at(value);
        }
        return now(some);
    };
    Op copy = now(op);
    if (!op.regions.empty()) copy.label = labels[op.label] = symbols.new_label();
    for (const Region& inner : op.regions) {
        const Values parameters = renew(inner.parameters);
        copy.regions.push_back(region([&] { std::ranges::for_each(inner.ops, run_inner); }));
        copy.regions.back().parameters = parameters;
    }
    if (!op.regions.empty()) labels.erase(op.label);
    copy.results = renew(op.results);
    return copy;
}

void Reverser::run_declaration(const Op& op) {
    Memory memory = symbols.memory(op.memory);
    memory.aliases.clear();
    declare(versions[op.memory] = symbols.add(std::move(memory)), now(op.operands));
}

std::int64_t Reverser::repeated(std::int64_t fault) {
    const auto [entry, is_new] = repeated_faults.try_emplace(fault, std::ssize(symbols.faults));
    if (is_new) {
        symbols.faults.push_back(Fault(symbols.faults[fault]));
        reversal.repeated_faults.insert(entry->second);
    }
    return entry->second;
}

void Reverser::make_writable(const Op& op, Owned& owned) {
    if (op.code == Opcode::declare && !symbols.memory(op.memory).is_view) owned.insert(op.memory);
    if (op.has(Call::array_share)) owned.erase(op.memory);
    if (op.regions.empty() && !is_write(op)) return;
    const Changes changes = changes_of(symbols, op);
    for (const MemoryId memory : changes.memories)
        if (!is_outside(memory) && !finished.contains(memory) && owned.insert(memory).second)
            versions[memory] = copy_of(memory);
    for (const Value operand : op.operands)
        if (op.code == Opcode::loop && activity.is_share(operand) &&
            changes.shares.contains(operand))
            values[operand] = cloned(*this, now(operand));
    // A result of the op may be the same array.
    walk(op, [&](const Op& inner) {
        if (inner.has(Call::array_share)) owned.erase(inner.memory);
    });
}

MemoryId Reverser::copy_of(MemoryId memory) {
    const Space space = symbols.memory(memory).space;
    if (space == Space::global)
        return view_of(*this, memory, extents_of(memory),
                       cloned(*this, share_of(*this, now(memory))));
    const MemoryId copy = memory_like(symbols, memory);
    declare(copy, extents_of(memory));
    // Nothing reads the copy of a list.
    if (space != Space::list) copy_variable(memory, start_of(copy), start_of(now(memory)));
    return copy;
}

void Reverser::copy_variable(MemoryId model, const Address& to, const Address& from) {
    const std::set<Scalar>& kinds = scalars.at(model);
    // Floats come last among the scalars, and must be moved as floats for a second derivative.
    Type unit = *kinds.rbegin();
    const auto differs = [&](Type kind) {
        return kind.scalar_bytes() != unit.scalar_bytes() || kind.is_bool() != unit.is_bool();
    };
    if (std::ranges::any_of(kinds, differs) ||
        symbols.memory(model).element_bytes % unit.scalar_bytes() != 0)
        unit = Scalar::u8;
    for (const MemoryId memory : {to.memory, from.memory})
        symbols.memory(memory).is_untyped |= unit == Scalar::u8;
    count(integer(0), bytes_of(model, extents_of(model), Scalar::i32), integer(unit.scalar_bytes()),
          [&](Value offset) {
              store({.memory = to.memory, .offset = add(to.offset, offset)},
                    load({.memory = from.memory, .offset = add(from.offset, offset)}, unit));
          });
}

} // namespace bacon::passes::derive
