// The state at the start of a trip goes in the slot for the lowest digit of the trip's number that
// is not zero, where it displaces an earlier one. So the slots always hold the last few trips,
// every sixteenth of those before, every 256th before that, and so on.
#include "passes/derive/arrays.hh"
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {
namespace {

constexpr int share_bytes = 8;

int slots_for(std::int64_t last_trip) {
    int digits = 1;
    while (last_trip >> (radix_bits * digits) > 0) ++digits;
    return static_cast<int>(radix * (digits - 1) + (last_trip >> (radix_bits * (digits - 1))) + 1);
}

} // namespace

Reverser::Checkpoints Reverser::open_checkpoints(const Op& loop, const std::set<MemoryId>& filled) {
    const Region& body = loop.regions.front();
    Checkpoints checkpoints{.last_trip = new_cell(*this, Scalar::i32)};
    std::set<MemoryId> changed = changes_of(symbols, loop).memories;
    std::erase_if(changed, [&](MemoryId memory) {
        return filled.contains(memory) || finished.contains(memory);
    });
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
        for (const Op& op : body.ops)
            if (op.has(Call::array_adopt) && op.operands[0] == body.parameters[i])
                checkpoints.views[i] = op.memory;
    }
    checkpoints.holds_arrays =
        !checkpoints.views.empty() || std::ranges::any_of(changed, [&](MemoryId memory) {
            return symbols.memory(memory).space == Space::global && !is_outside(memory);
        });
    const auto counting = analysis::counted(symbols, loop);
    const auto trips = counting ? analysis::trip_count(symbols, *counting) : std::nullopt;
    checkpoints.slots = slots_for(checkpoints.holds_arrays ? INT32_MAX : trips.value_or(INT32_MAX));

    const auto new_tape = [&](int bytes, const Values& extents, bool holds_shares) {
        const MemoryId tape = symbols.add({.name = "checkpoints",
                                           .element_bytes = bytes * checkpoints.slots,
                                           .rank = static_cast<int>(extents.size()),
                                           .stays_in_memory = checkpoints.slots > radix,
                                           .where = where});
        append({.code = Opcode::declare,
                .operands = extents,
                .memory = tape,
                .skips_zeroing = !holds_shares});
        return tape;
    };
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
        if (analysis::step_of(symbols, loop, static_cast<int>(i))) continue;
        checkpoints.of_parameters[i] =
            new_tape(bytes_for(type(body.parameters[i])), {}, checkpoints.views.contains(i));
    }
    for (const MemoryId id : changed) {
        const Memory memory = symbols.memory(id);
        if (is_outside(id) || memory.space == Space::list) continue;
        if (memory.space == Space::variable && memory.element_bytes > INT32_MAX / checkpoints.slots)
            throw Refusal{where, "'" + memory.name + "' is too large to keep copies of"};
        checkpoints.of_memories[id] = memory.space == Space::global
                                          ? new_tape(share_bytes, {}, true)
                                          : new_tape(memory.element_bytes, extents_of(id), false);
    }
    for (std::size_t i = 0; uses_journals(loop) && i < instance->journals.size(); ++i)
        checkpoints.of_journals[i] = new_tape(bytes_for(Scalar::i32), {}, false);
    return checkpoints;
}

void Reverser::run_and_save(const Op& loop, const Checkpoints& checkpoints) {
    const Region& body = loop.regions.front();
    const Value trip = symbols.new_value(Scalar::i32);
    const Value next = symbols.new_value(Scalar::i32);
    const std::set<Value> overwritten = changes_of(symbols, loop).shares;
    const auto save_trip = [&] {
        Values carried = now(body.parameters);
        for (const auto& [position, view] : checkpoints.views) {
            carried[position] = share_of(*this, now(view));
            if (overwritten.contains(body.parameters[position]))
                carried[position] = cloned(*this, carried[position]);
        }
        save(checkpoints, trip, carried, true);
    };
    const auto begin_trip = [&] {
        append({.code = Opcode::add, .operands = {trip, integer(1)}, .results = {next}});
        store(start_of(checkpoints.last_trip), trip);
        if (!analysis::counted(symbols, loop)) {
            when(equal(trip, integer(INT32_MAX - radix)), [&] {
                fault({Fault::Kind::rule, "this loop has too many trips to be differentiated"});
                reversal.repeated_faults.insert(std::ssize(symbols.faults) - 1);
            });
        }
        if (!checkpoints.holds_arrays) return save_trip();
        when(equal(both(trip, integer(radix - 1)), integer(0)), save_trip);
    };
    // A trip begins once the views have adopted their arrays.
    std::size_t awaited = checkpoints.views.size();
    bool has_begun = false;
    Op copy = copy_of(loop, [&](const Op& op) {
        if (awaited == 0 && !std::exchange(has_begun, true)) begin_trip();
        run(op);
        if (op.has(Call::array_adopt) && std::ranges::count(body.parameters, op.operands[0]) > 0)
            --awaited;
    });
    copy.operands.push_back(integer(0));
    copy.regions.front().parameters.push_back(trip);
    copy.regions.front().ops.back().operands.push_back(next);
    append(std::move(copy));
}

Value Reverser::slot_of(const Checkpoints& checkpoints, Value trip) {
    if (checkpoints.slots <= radix) return trip;
    const Value shift = place_of_lowest_digit(*this, trip);
    const Value digit = both(apply(Opcode::shift_right, {trip, shift}), integer(radix - 1));
    return select(equal(trip, integer(0)), trip,
                  add(multiply(shift, integer(radix / radix_bits)), digit));
}

Address Reverser::place_in(const Checkpoints& checkpoints, MemoryId tape, Value slot) {
    return {.memory = tape,
            .offset =
                multiply(slot, integer(symbols.memory(tape).element_bytes / checkpoints.slots))};
}

/// With `copies`, the arrays that the loop changes in place will go on changing.
void Reverser::save(const Checkpoints& checkpoints, Value trip, const Values& carried,
                    bool copies) {
    const Value slot = slot_of(checkpoints, trip);
    for (const auto& [position, tape] : checkpoints.of_parameters) {
        const Address place = place_in(checkpoints, tape, slot);
        if (checkpoints.views.contains(position))
            save_share(place, checkpoints.views.at(position), carried[position]);
        else
            store(place, carried[position]);
    }
    for (const auto& [memory, tape] : checkpoints.of_memories) {
        Address place = place_in(checkpoints, tape, slot);
        if (symbols.memory(memory).space == Space::global) {
            const Value share = share_of(*this, now(memory));
            save_share(place, memory, copies ? cloned(*this, share) : share);
        } else {
            place.offset = multiply(slot, bytes_of(memory, extents_of(memory), Scalar::i32));
            copy_variable(memory, place, start_of(now(memory)));
        }
    }
    const Values marks = checkpoints.of_journals.empty() ? Values{} : mark();
    for (const auto& [journal, tape] : checkpoints.of_journals)
        store(place_in(checkpoints, tape, slot), marks[journal]);
}

void Reverser::save_share(const Address& place, MemoryId model, Value share) {
    let_go_of(*this, load(place, Scalar::i64), symbols.memory(model).name);
    store(place, share);
}

/// Gives the variables of which it has made new versions.
Reverser::Owned Reverser::restore(const Op& loop, const Checkpoints& checkpoints, Value trip,
                                  Use use) {
    const Values& parameters = loop.regions.front().parameters;
    const Value slot = slot_of(checkpoints, trip);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Type kind = type(parameters[i]);
        if (const Value step = analysis::step_of(symbols, loop, static_cast<int>(i)))
            values[parameters[i]] =
                add(now(loop.operands[i]), multiply(convert(trip, kind.scalar), now(step)));
        else if (!checkpoints.views.contains(i))
            values[parameters[i]] =
                load(place_in(checkpoints, checkpoints.of_parameters.at(i), slot), kind);
    }
    for (const auto& [position, view] : checkpoints.views) {
        const Address place = place_in(checkpoints, checkpoints.of_parameters.at(position), slot);
        values[parameters[position]] = share_of(*this, restore_share(place, view, use));
    }
    Owned owned;
    for (const auto& [memory, tape] : checkpoints.of_memories) {
        Address place = place_in(checkpoints, tape, slot);
        if (symbols.memory(memory).space == Space::global) {
            versions[memory] = restore_share(place, memory, use);
            continue;
        }
        declare(versions[memory] = memory_like(symbols, memory), extents_of(memory));
        place.offset = multiply(slot, bytes_of(memory, extents_of(memory), Scalar::i32));
        copy_variable(memory, start_of(now(memory)), place);
        owned.insert(memory);
    }
    Values marks;
    for (const auto& [journal, tape] : checkpoints.of_journals)
        marks.push_back(load(place_in(checkpoints, tape, slot), Scalar::i32));
    rewind(marks);
    return owned;
}

MemoryId Reverser::restore_share(const Address& place, MemoryId model, Use use) {
    const MemoryId view = view_of(*this, model, extents_of(model), load(place, Scalar::i64));
    store(place, use == Use::last ? zero(Scalar::i64) : share_of(*this, view));
    return view;
}

Value place_of_lowest_digit(Builder& builder, Value number) {
    const Value lowest_bit = builder.both(number, builder.apply(Opcode::negate, {number}));
    const Value zeros = builder.builtin(
        Builtin::popcount, {builder.subtract(lowest_bit, builder.integer(1))}, Scalar::i32);
    return builder.both(zeros, builder.integer(-radix_bits));
}

} // namespace bacon::passes::derive
