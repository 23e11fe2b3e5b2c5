#include "analysis/slice.hh"
#include "passes/reduce/on_device.hh"

#include <stdexcept>

namespace bacon::passes {

using namespace ir;

namespace {

/// The runtime's `combining_group`.
constexpr int largest_combining_group = 256;
/// OpenCL promises 32 KiB, and a driver may want some.
constexpr int local_bytes_for_totals = 24 << 10;

/// Empty unless `variable_for` can tell them apart in any copy of the body.
Values fixed_slots(const Symbols& symbols, const Region& body, const Reduction& reduction) {
    const Definitions definitions(body);
    std::set<Value> slots;
    bool can_fault = false;
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::reduce || op.memory != reduction.copies) return;
        slots.insert(address_of(op).indices.front());
        can_fault |= contains(op, Opcode::fault);
    });
    const Values all(slots.begin(), slots.end());
    const bool are_fixed = all.size() == 1
                               ? analysis::sources_of(symbols, definitions, all).is_invariant()
                               : std::ranges::all_of(all, [&](Value slot) {
                                     return symbols.constant(slot).has_value();
                                 });
    return are_fixed && !can_fault ? all : Values{};
}

} // namespace

void find_totals(const Symbols& symbols, const Launch& launch, Reductions& reductions) {
    std::int64_t room = local_bytes_for_totals / largest_combining_group;
    // `Tiling::totals` has a bit for each.
    for (std::size_t i = 0; i < std::min<std::size_t>(reductions.size(), 32); ++i) {
        Values slots = fixed_slots(symbols, launch.general.body, reductions[i]);
        const std::int64_t bytes = std::ssize(slots) * reductions[i].partial.bytes();
        if (bytes > room) continue;
        room -= bytes;
        reductions[i].totals = std::move(slots);
    }
}

void combine_in_group(Builder& b, Value member, Value members,
                      const std::function<void(Value)>& take) {
    const auto half_of = [&](Value count) {
        return b.apply(Opcode::shift_right, {count, b.integer(1)});
    };
    b.loop({half_of(members)}, [&](Label done, const Values& carried) {
        const Value half = carried.front();
        b.when(b.equal(half, b.integer(0)), [&] { b.exit(done); });
        b.append({.code = Opcode::barrier, .number = 1});
        b.when(b.less(member, half), [&] { take(b.add(member, half)); });
        return Values{half_of(half)};
    });
}

Totals::Totals(Builder& builder, const Reductions& reductions) : b(builder) {
    for (const Reduction& reduction : reductions) {
        for (const Value slot : reduction.totals) {
            Memory memory{.name = b.symbols.memory(reduction.target).name,
                          .element_bytes = reduction.partial.bytes()};
            const MemoryId own = b.symbols.add(memory);
            memory.space = Space::local;
            memory.element_bytes *= largest_combining_group;
            totals.push_back({&reduction, slot, own, b.symbols.add(memory)});
            b.declare(own);
            b.append(
                {.code = Opcode::declare, .memory = totals.back().shared, .skips_zeroing = true});
        }
    }
}

MemoryId Totals::variable_for(const Reduction& reduction, Value slot) const {
    const auto found = std::ranges::find_if(totals, [&](const Total& total) {
        return total.reduction == &reduction &&
               (total.slot == slot || reduction.totals.size() == 1);
    });
    if (found == totals.end() && !reduction.totals.empty())
        throw std::logic_error("the slot of a total is no longer a constant");
    return found == totals.end() ? MemoryId{} : found->own;
}

void Totals::flush(const Function& general, Value copy) const {
    if (totals.empty()) return;
    const Value member = b.work_item(WorkItemIndex::local_id, 0);
    const auto record = [&](const Total& total, Value owner) {
        return Address{.memory = total.shared,
                       .offset = b.multiply(owner, b.integer(total.reduction->partial.bytes()))};
    };
    const auto if_present = [&](const Total& total, Value owner, const auto& use) {
        const Partial& partial = total.reduction->partial;
        const Values state = partial.load(b, record(total, owner));
        b.when(partial.is_present(b, state), [&] { use(partial, state); });
    };
    for (const Total& total : totals) {
        const Partial& partial = total.reduction->partial;
        partial.store(b, record(total, member), partial.load(b, b.start_of(total.own)));
    }
    combine_in_group(b, member, b.work_item(WorkItemIndex::local_size, 0), [&](Value other) {
        for (const Total& total : totals) {
            if_present(total, other, [&](const Partial& partial, const Values& state) {
                partial.merge_into(b, record(total, member), state);
            });
        }
    });
    const Definitions definitions(general.body);
    b.when(b.equal(member, b.integer(0)), [&] {
        for (const Total& total : totals) {
            // If no instance has come to it, the slot may lie outside the target.
            if_present(total, member, [&](const Partial& partial, const Values& state) {
                Substitution known;
                const Value slot = analysis::recompute(b, definitions, total.slot, known);
                partial.store(b, total.reduction->record(b, copy, slot), state);
            });
        }
    });
}

} // namespace bacon::passes
