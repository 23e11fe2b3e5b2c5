// The way back through a loop: in the order of its trips where that makes no difference, and else
// from the last to the first.
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {
namespace {

/// For an `if` that has one side only, which ends the loop: that side.
const Region* way_out_of(const Op& loop, const Op& op) {
    const auto side = analysis::leaving_side(op);
    return side && ways_out(loop, op) > 0 ? &op.regions[*side] : nullptr;
}

} // namespace

/// The ops of a trip that goes round again.
Reverser::Ops Reverser::usual_trip(const Op& loop) const {
    Ops ops = ops_of(loop.regions.front());
    std::erase_if(ops, [&](const Op* op) { return way_out_of(loop, *op) != nullptr; });
    return ops;
}

Reverser::Ops Reverser::last_trip(const Op& loop) const {
    Ops ops = ops_of(loop.regions.front());
    while (!ops.empty() && ways_out(loop, *ops.back()) == 0) ops.pop_back();
    if (const Region* side = ops.empty() ? nullptr : way_out_of(loop, *ops.back())) {
        ops.pop_back();
        std::ranges::copy(ops_of(*side), std::back_inserter(ops));
    }
    return ops;
}

void Reverser::take_back_loop(const Step& step) {
    const std::set<MemoryId> outside = finished;
    finished.insert(step.filled.begin(), step.filled.end());
    if (step.totals) {
        rewind(step.marks);
        take_back_in_order(*step.op, *step.totals);
    } else {
        take_back_last_first(*step.op, *step.checkpoints);
    }
    finished = outside;
}

void Reverser::take_back_in_order(const Op& loop, const Totals& totals) {
    const Region& body = loop.regions.front();
    Adjoints seeds(body.parameters.size());
    for (const auto& [position, results] : totals) {
        Adjoint& seed = seeds[position] = {zero(type(body.parameters[position]))};
        for (const Value result : results) {
            const auto [term, is_used] = full_adjoint(result);
            seed.value = loose_sum(*this, seed.value, term);
            if (is_used) seed.is_used = seed.is_used ? either(seed.is_used, is_used) : is_used;
        }
        contribute(loop.operands[position], seed);
    }
    at_repeat[loop.label] = seeds;

    // If the last trip only hands the totals over, the guard stays first, where passes look for it.
    const auto counting = plain_count(symbols, loop);
    const Op* guard = counting ? &body.ops[counting->guard] : nullptr;
    const auto has_own_adjoint = [&](Value given) {
        return activity.of(given) && std::ranges::count(body.parameters, given) == 0;
    };
    if (guard != nullptr &&
        std::ranges::any_of(way_out_of(loop, *guard)->ops.front().operands, has_own_adjoint))
        guard = nullptr;
    Ops trip = guard != nullptr ? usual_trip(loop) : ops_of(body);

    Owned owned;
    make_writable(loop, owned);
    Builder::loop(now(loop.operands), [&](Label label, const Values& carried) {
        for (std::size_t i = 0; i < carried.size(); ++i) values[body.parameters[i]] = carried[i];
        escape = label;
        if (guard != nullptr)
            for (const Op& op : std::span(body.ops.data(), guard + 1)) run(op);
        const Versions before = versions;
        const Values marks = uses_journals(loop) ? mark() : Values{};
        block([&](Label) {
            add_cells(body.parameters);
            sweep(trip);
            return Values{};
        });
        rewind(marks);
        versions = before;
        escape = label;
        trip.pop_back();
        run(trip);
        return now(body.ops.back().operands);
    });
}

/// Saves the state at the start of each trip after `first`, up to `end`.
void Reverser::replay(const Op& loop, const Checkpoints& checkpoints, Value first, Value end) {
    Ops ops = usual_trip(loop);
    const Values& next = ops.back()->operands;
    ops.pop_back();
    count(first, end, integer(1), [&](Value trip) {
        const Versions before = versions;
        Owned owned = restore(loop, checkpoints, trip, Use::again);
        block([&](Label label) {
            escape = label;
            for (const Op* op : ops) {
                make_writable(*op, owned);
                run(*op);
            }
            save(checkpoints, add(trip, integer(1)), now(next), false);
            return Values{};
        });
        versions = before;
    });
}

void Reverser::take_back_last_first(const Op& loop, const Checkpoints& checkpoints) {
    const Values& parameters = loop.regions.front().parameters;
    std::map<std::size_t, Cells> carried;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (activity.of(parameters[i]))
            carried[i] = new_cells(type(parameters[i]), watches(parameters[i]));
    const auto adjoint_of = [&](std::size_t i) { return read(carried.at(i)); };
    const auto take_back_trip = [&](Value trip, const Ops& ops) {
        return [&, trip, ops](Label) {
            const Versions before = versions;
            const Owned owned = restore(loop, checkpoints, trip, Use::last);
            add_cells(parameters);
            Adjoints& seeds = at_repeat[loop.label] = Adjoints(parameters.size());
            for (const auto& [position, cell] : carried) seeds[position] = adjoint_of(position);
            sweep(ops, owned);
            for (const auto& [position, cell] : carried) copy(cell, cells.at(parameters[position]));
            versions = before;
            return Values{};
        };
    };

    Value last = load(start_of(checkpoints.last_trip), Scalar::i32);
    if (const auto counting = plain_count(symbols, loop);
        counting && counting->test == analysis::CountedLoop::Test::before) {
        const Value first = now(counting->first);
        last = subtract(maximum(now(counting->limit), first), first);
    }
    // The first run has saved arrays only at the start of each group of trips.
    const bool last_is_saved = !checkpoints.holds_arrays;
    const auto take_back_trips = [&](Value first, Value end) {
        count(integer(0), subtract(end, first), integer(1), [&](Value done) {
            const Value trip = subtract(subtract(end, integer(1)), done);
            if (last_is_saved)
                block(take_back_trip(trip, usual_trip(loop)));
            else
                branch(equal(trip, last), take_back_trip(trip, last_trip(loop)),
                       take_back_trip(trip, usual_trip(loop)));
        });
    };
    if (last_is_saved) block(take_back_trip(last, last_trip(loop)));
    if (checkpoints.slots <= radix) {
        take_back_trips(integer(0), last);
    } else {
        const Value last_group = apply(Opcode::shift_right, {last, integer(radix_bits)});
        count(integer(0), add(last_group, integer(1)), integer(1), [&](Value done) {
            const Value first = multiply(subtract(last_group, done), integer(radix));
            const Value next = add(first, integer(radix));
            const Value top = minimum(subtract(next, integer(1)), last);
            // The slots still hold the trip whose number is `next` with its lowest digit lowered.
            const Value unit =
                apply(Opcode::shift_left, {integer(1), place_of_lowest_digit(*this, next)});
            replay(
                loop, checkpoints,
                select(equal(done, integer(0)), last_is_saved ? top : first, subtract(next, unit)),
                top);
            take_back_trips(first, minimum(next, add(last, integer(last_is_saved ? 0 : 1))));
        });
    }
    for (const auto& [position, cell] : carried)
        contribute(loop.operands[position], adjoint_of(position));
}

} // namespace bacon::passes::derive
