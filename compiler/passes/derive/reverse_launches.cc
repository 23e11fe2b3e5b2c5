// The way back through a launch is a launch over the same range. An instance adds to the adjoints
// of what it has read by `@reduce`, which takes effect once all instances are done.
#include "ir/access.hh"
#include "passes/derive/accesses.hh"
#include "passes/derive/partials.hh"
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {
namespace {

/// An entry of a journal has a byte offset, and then what stood there.
constexpr int entry_bytes = 16;

bool is_used(const Op& root, Value value) {
    return count_ops(root,
                     [&](const Op& op) { return std::ranges::count(op.operands, value) > 0; }) > 0;
}

} // namespace

/// The way back runs an active construct again, which must then do the same.
void Reverser::check_repeatable(const Op& op) const {
    const std::set<MemoryId> own = declared_memories(op);
    walk(op, [&](const Op& inner) {
        if (inner.code == Opcode::atomic && symbols.memory(inner.memory).space != Space::variable &&
            is_used(op, inner.result()))
            throw Refusal{inner.where,
                          "what an atomic gives differs from run to run, and the derivative has "
                          "to run this again; use it in a step that comes before all that varies"};
        if ((inner.has(Call::list_size) || inner.has(Call::list_to_array)) &&
            !own.contains(inner.memory))
            throw Refusal{inner.where,
                          "the List '" + symbols.memory(inner.memory).name +
                              "' is read in a loop or a branch; make an Array of it before that"};
        const bool is_grouped =
            inner.code == Opcode::barrier ||
            (is_access(inner) && symbols.memory(inner.memory).space == Space::local);
        if (op.code == Opcode::launch && is_grouped)
            throw Refusal{inner.where,
                          "instances work together here, by a barrier or a local array; "
                          "write the plain kernel, or use steps"};
    });
}

bool Reverser::is_outside(MemoryId memory) const {
    return instance != nullptr && !instance->own.contains(memory);
}

/// With new copies of the arrays that it reads back.
Reverser::Instance Reverser::instance_of(const Op& launch) {
    Instance made{&launch, declared_memories(launch)};
    // Where each instance has a row, lanes can then run along it, and write its adjoints whole.
    if (launch.rank == 1) made.loose_sums = sums_that_decide_nothing(symbols, launch);
    const Accesses accesses(symbols, launch);
    for (const auto& [memory, all] : accesses.by_memory) {
        const auto reads_back = [&](const Op* op) {
            return op->is_sole_writer && accesses.may_see_any_store(*op);
        };
        if (finished.contains(memory) || std::ranges::none_of(all, reads_back)) continue;
        made.scratch[memory] = copy_of(memory);
        std::set<Scalar> stored;
        for (const Op* store : accesses.all(memory, Opcode::store))
            stored.insert(type(store->operands.back()).scalar);
        for (const Scalar scalar : stored) made.journals.push_back({memory, scalar});
    }
    return made;
}

/// Appends a launch over the instance's range.
void Reverser::enter(Instance& entered, const std::function<void()>& body) {
    const Values sizes = now(range_of(*entered.launch));
    where = entered.launch->where;
    append_launch(*this, sizes, [&] {
        instance = &entered;
        entered.number = convert(instance_number(*this, sizes), Scalar::i32);
        for (Journal& journal : entered.journals) journal.length = new_cell(*this, Scalar::i32);
        body();
        instance = nullptr;
    });
}

/// Runs the launch once more, to find how long the journals get.
void Reverser::make_room_for_journals(Instance& planned) {
    const Op& launch = *planned.launch;
    Instance counting = instance_of(launch);
    std::vector<MemoryId> longest;
    while (longest.size() < planned.journals.size())
        longest.push_back(new_cell(*this, Scalar::i32));
    enter(counting, [&] {
        block([&](Label label) {
            escape = label;
            run(ops_of(launch.regions.front()));
            return Values{};
        });
        const Values lengths = mark();
        for (std::size_t i = 0; i < lengths.size(); ++i) {
            append_reduce(*this, start_of(longest[i]), {lengths[i]}, {0}, "max",
                          [&](const Values& old, const Values& fresh) {
                              return Values{maximum(old[0], fresh[0])};
                          });
        }
    });
    const Value instances =
        minimum(instance_count(*this, now(range_of(launch))), integer(INT32_MAX, Scalar::i64));
    for (std::size_t i = 0; i < longest.size(); ++i) {
        Journal& journal = planned.journals[i];
        journal.extents = {load(start_of(longest[i]), Scalar::i32),
                           convert(instances, Scalar::i32)};
        journal.entries = symbols.add({.name = "journal_of_" + symbols.memory(journal.array).name,
                                       .space = Space::global,
                                       .element_bytes = entry_bytes,
                                       .rank = 2,
                                       .is_unzeroed = true,
                                       .where = launch.where});
        declare(journal.entries, journal.extents);
    }
}

void Reverser::take_back_launch(const Op& launch) {
    Instance planned = instance_of(launch);
    if (!planned.journals.empty()) make_room_for_journals(planned);

    // The host's scalars, by type. Their adjoints come back in one variable for each type, and
    // after them the counts of those that are watched.
    std::map<Scalar, Values> given;
    for (const Value value : free_values(symbols, launch.regions.front()))
        if (activity.of(value)) given[type(value).scalar].push_back(value);
    std::map<Scalar, MemoryId> sums;
    for (const auto& [scalar, some] : given) {
        const auto watched =
            std::ranges::count_if(some, [&](Value value) { return watches(value); });
        const int bytes = static_cast<int>(std::ssize(some) + watched) * bytes_for(scalar);
        declare(sums[scalar] = symbols.add({.name = "derivatives", .element_bytes = bytes}));
    }
    const auto on_host = cells;
    enter(planned, [&] {
        for (const auto& [scalar, some] : given) add_cells(some);
        sweep(launch.regions.front());
        where = launch.where;
        for (const auto& [scalar, some] : given) {
            Values terms;
            for (const Value value : some) terms.push_back(adjoint(value));
            for (const Value value : some)
                if (watches(value)) terms.push_back(count_of(full_adjoint(value)));
            append_sum(*this, start_of(sums.at(scalar)), terms);
        }
    });
    cells = on_host;
    for (const auto& [scalar, some] : given) {
        const auto sum = [&, kind = scalar](std::int64_t i) {
            return load(start_of(sums.at(kind), i * bytes_for(kind)), kind);
        };
        for (std::int64_t i = 0, next_count = std::ssize(some); i < std::ssize(some); ++i) {
            Adjoint total{sum(i)};
            if (watches(some[i])) total.is_used = is_nonzero(*this, sum(next_count++));
            contribute(some[i], total);
        }
    }
}

void Reverser::take_back_reduce(const Op& op) {
    const Values data = data_of(op);
    const Reducer reducer = reducer_of(op);
    for (std::size_t i = 0; i < data.size(); ++i) {
        const Address place = displaced(*this, in_shadow(op), op.offsets[i]);
        const Type kind = type(data[i]);
        const Adjoint whole = adjoint_at(op.memory, place, kind);
        if (reducer == Reducer::sum) {
            contribute(data[i], whole);
            continue;
        }
        // This number was elected, and has only the target's first value left to beat.
        const Value first = load(displaced(*this, address_of(now(op)), op.offsets[i]), kind);
        Value wins =
            reducer == Reducer::least ? less(now(data[i]), first) : less(first, now(data[i]));
        if (op.get<Operator>().name.starts_with('f'))
            wins = either(wins, apply(Opcode::not_equal, {first, first}));
        const auto take_from = [&](const Address& shadow) {
            const Value taken = select(wins, load(shadow, kind), zero(kind));
            append_sum(*this, shadow, {apply(Opcode::negate, {taken})});
            return taken;
        };
        contribute(data[i],
                   {take_from(place), whole.is_used ? both(whole.is_used, wins) : Value{}});
        if (whole.is_used) take_from(in_counts(op.memory, place));
    }
}

/// An instance that runs again writes only what it will read back.
void Reverser::run_outer_write(const Op& op) {
    if (op.code != Opcode::store || !instance->scratch.contains(op.memory)) return;
    Address place = address_of(now(op));
    place.memory = instance->scratch.at(op.memory);
    const Value stored = now(op.operands.back());
    const Journal& journal = *std::ranges::find_if(instance->journals, [&](const Journal& own) {
        return own.array == op.memory && own.scalar == type(stored).scalar;
    });
    for (int i = 0; i < type(stored).width; ++i) {
        const Value length = load(start_of(journal.length), Scalar::i32);
        store(start_of(journal.length), add(length, integer(1)));
        if (!journal.entries) continue;
        const Address entry = entry_of(journal, length);
        const Value fits = both(apply(Opcode::in_range, {length, entry.extents[0]}),
                                apply(Opcode::in_range, {instance->number, entry.extents[1]}));
        when(invert(fits), [&] {
            fault(
                {Fault::Kind::rule, "this step wrote more often when its derivative ran it again"});
            reversal.repeated_faults.insert(std::ssize(symbols.faults) - 1);
        });
        const Address part = displaced(*this, place, std::int64_t{i} * bytes_for(journal.scalar));
        store(entry, byte_offset(*this, part));
        store(displaced(*this, entry, entry_bytes / 2), load(part, journal.scalar));
    }
    store(place, stored);
}

Address Reverser::entry_of(const Journal& journal, Value index) {
    return {journal.entries, {},         integer(0), {index, instance->number},
            journal.extents, entry_bytes};
}

bool Reverser::uses_journals(const Op& op) const {
    const auto is_journaled = [&](const Op& inner) {
        return instance->scratch.contains(inner.memory);
    };
    return instance != nullptr && count_ops(op, is_journaled) > 0;
}

Values Reverser::mark() {
    Values lengths;
    for (const Journal& journal : instance->journals)
        lengths.push_back(load(start_of(journal.length), Scalar::i32));
    return lengths;
}

void Reverser::rewind(const Values& marks) {
    for (std::size_t i = 0; i < marks.size(); ++i) {
        const Journal& journal = instance->journals[i];
        const MemoryId array = instance->scratch.at(journal.array);
        symbols.memory(array).is_untyped = true;
        const Value length = load(start_of(journal.length), Scalar::i32);
        count(integer(0), subtract(length, marks[i]), integer(1), [&](Value done) {
            const Address entry = entry_of(journal, subtract(subtract(length, integer(1)), done));
            store({.memory = array, .offset = load(entry, Scalar::i64)},
                  load(displaced(*this, entry, entry_bytes / 2), journal.scalar));
        });
        store(start_of(journal.length), marks[i]);
    }
}

} // namespace bacon::passes::derive
