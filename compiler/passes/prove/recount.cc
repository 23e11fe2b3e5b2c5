#include "passes/prove/recount.hh"

namespace bacon::passes {

using namespace ir;

void set_test(Op& loop, std::size_t guard, Value low, Value high) {
    std::vector<Op>& ops = loop.regions.front().ops;
    const bool goes_on = analysis::leaving_side(ops[guard]) == 1;
    Op& test = *std::ranges::find(ops, Values{ops[guard].operands.front()}, &Op::results);
    test.code = goes_on ? Opcode::less : Opcode::less_equal;
    test.operands = goes_on ? Values{low, high} : Values{high, low};
}

void count_from_zero(Builder& b, Op& loop, const analysis::CountedLoop& counting, Value trips) {
    Region& trip = loop.regions.front();
    const Value done = trip.parameters[counting.parameter] = b.symbols.new_value(Scalar::i32);
    set_test(loop, counting.guard, done, trips);
    const Value first = std::exchange(loop.operands[counting.parameter], b.integer(0));
    prepend(trip, b.region([&] {
        const Type own = b.type(first);
        const Value moved = b.multiply(b.convert(done, own.scalar), b.integer(counting.step, own));
        b.append({.code = Opcode::add, .operands = {first, moved}, .results = {counting.counter}});
        trip.ops.back().operands[counting.parameter] = b.add(done, b.integer(1));
    }));
}

} // namespace bacon::passes
