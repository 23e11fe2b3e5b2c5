// A loop that walks down a column meets a new row of memory on every trip. So a run of tiles takes
// a few trips each, in turn, and together they move along those rows.
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/tile/parts.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// The counter's value when a turn begins. It is a `long`, so that none wraps.
Value start_of_turn(Builder& b, Value first, Value turn) {
    return b.add(b.convert(first, Scalar::i64),
                 b.multiply(turn, b.integer(trips_in_a_turn, Scalar::i64)));
}

} // namespace

Value count_turns(Builder& b, const Function& fast, Label label) {
    const auto counting =
        analysis::counted(b.symbols, *std::ranges::find(fast.body.ops, label, &Op::label));
    const Definitions definitions(fast.body);
    Substitution known;
    const auto wide = [&](Value end) {
        return b.convert(analysis::recompute(b, definitions, end, known), Scalar::i64);
    };
    const Value one = b.integer(1, Scalar::i64);
    const Value trips = b.subtract(wide(counting->limit), wide(counting->first));
    return b.add(
        b.divide(b.subtract(b.maximum(trips, one), one), b.integer(trips_in_a_turn, Scalar::i64)),
        one);
}

Function in_turns(Builder& b, Function fast, Label label, Value turn, Value slot) {
    const auto loop = std::ranges::find(fast.body.ops, label, &Op::label);
    const analysis::CountedLoop counting = *analysis::counted(b.symbols, *loop);
    Region& trip = loop->regions.front();
    std::map<int, Address> saved;
    for (int i = 0; i < std::ssize(trip.parameters); ++i) {
        if (i == counting.parameter) continue;
        const int bytes =
            b.type(trip.parameters[i]).scalar_bytes() * b.type(trip.parameters[i]).width;
        const MemoryId memory = b.symbols.add({.element_bytes = bytes, .rank = 1});
        const Value length = b.integer(tiles_in_a_run);
        b.append({.code = Opcode::declare, .operands = {length}, .memory = memory});
        saved[i] = {.memory = memory,
                    .offset = b.integer(0),
                    .indices = {slot},
                    .extents = {length},
                    .element_bytes = bytes};
    }

    Value stop;
    const Region resuming = b.region([&] {
        const Value start = start_of_turn(b, counting.first, turn);
        stop = b.convert(b.add(start, b.integer(trips_in_a_turn, Scalar::i64)), Scalar::i32);
        loop->operands[counting.parameter] = b.convert(start, Scalar::i32);
        const Value is_first = b.equal(turn, b.zero(Scalar::i64));
        for (const auto& [i, place] : saved)
            loop->operands[i] =
                b.select(is_first, loop->operands[i], b.load(place, b.type(loop->operands[i])));
    });
    const Region pausing = b.region([&] {
        b.when(b.equal(counting.counter, stop), [&] {
            for (const auto& [i, place] : saved) b.store(place, trip.parameters[i]);
            b.exit(fast.label);
        });
    });
    trip.ops.insert(trip.ops.begin() + static_cast<long>(counting.guard) + 1, pausing.ops.begin(),
                    pausing.ops.end());
    fast.body.ops.insert(loop, resuming.ops.begin(), resuming.ops.end());
    return fast;
}

} // namespace bacon::passes
