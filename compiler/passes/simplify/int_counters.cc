// `for (size_t i = 0; i < a.size; ++i)` can count in an `int`, as the later passes expect.
#include "passes/simplify/passes.hh"

#include "analysis/ranges.hh"
#include "ir/rewriter.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using analysis::Range;

namespace {

/// Makes an `int` stand for the parameter, which is then converted from it.
Value replace_parameter(Builder& b, Op& loop, int parameter, std::int64_t step) {
    Region& trip = loop.regions.front();
    const Value counter = b.symbols.new_value(Scalar::i32);
    const Value old = std::exchange(trip.parameters[parameter], counter);
    loop.operands[parameter] = b.convert(loop.operands[parameter], Scalar::i32);
    prepend(trip, b.region([&] {
        b.append({.code = Opcode::convert, .operands = {counter}, .results = {old}});
        trip.ops.back().operands[parameter] = b.add(counter, b.integer(step));
    }));
    return counter;
}

class CounterNarrower : public Rewriter {
  public:
    CounterNarrower(Symbols& symbols, Region body)
        : Rewriter(symbols), before(std::move(body)), definitions(before) {}

    bool changed = false;

  private:
    /// Inner loops go first, since their limits may be narrow counters themselves.
    void visit(Op op) override {
        if (op.code != Opcode::loop) return keep(std::move(op));
        op.regions.front() = rewritten(std::move(op.regions.front()));
        if (const auto loop = analysis::counted(symbols, op)) {
            if (type(loop->counter) != Scalar::i32 && stays_within(*loop, type(loop->counter))) {
                count_in_ints(*this, op, *loop);
                changed = true;
            }
        } else {
            for (int i = 0; i < std::ssize(op.operands); ++i) widen_counter(op, i);
        }
        for (int i = 0; i < std::ssize(op.operands); ++i) narrow_bookmark(op, i);
        append(std::move(op));
    }

    /// Whether each value of the counter is one of both that type and `int`.
    [[nodiscard]] bool stays_within(const CountedLoop& loop, Type own) const {
        const Range room = own.scalar_bytes() < 4 ? analysis::range_of(own)
                                                  : Range{own.is_signed() ? INT_MIN : 0, INT_MAX};
        const auto limit = analysis::range_within(symbols, definitions, loop.limit, room);
        if (!limit || loop.test == CountedLoop::Test::until) return false;
        const std::int64_t reach =
            std::abs(loop.step) - (loop.test == CountedLoop::Test::before ? 1 : 0);
        return (own.scalar_bytes() < 4 ||
                analysis::range_within(symbols, definitions, loop.first, room)) &&
               (loop.step > 0 ? limit->high + reach <= room.high : limit->low - reach >= room.low);
    }

    /// C promotes a byte or a short wherever it is used, and cuts the sum down again.
    void widen_counter(Op& loop, int parameter) {
        const Region& trip = loop.regions.front();
        const Value own = trip.parameters[parameter];
        if (!type(own).is_integer() || type(own).is_vector() || type(own).scalar_bytes() >= 4 ||
            trip.ops.back().code != Opcode::repeat)
            return;
        const Definitions inside(trip);
        const auto promotes = [&](const Op* op) {
            return op != nullptr && op->code == Opcode::convert && op->operands.front() == own &&
                   type(op->result()) == Scalar::i32;
        };
        const Op* cut = inside.of(trip.ops.back().operands[parameter], Opcode::convert);
        const Op* sum =
            inside.of(cut != nullptr ? cut->operands.front() : trip.ops.back().operands[parameter],
                      Opcode::add);
        if (sum == nullptr || !symbols.integer(sum->operands[1]) ||
            (sum->operands[0] != own && !promotes(inside.of(sum->operands[0]))))
            return;
        const Type is_signed = integer_of(type(own).scalar_bytes(), true);
        const std::int64_t step =
            symbols.constant(sum->operands[1])->converted(is_signed).integer();

        Op wide = loop;
        const Value counter = replace_parameter(*this, wide, parameter, step);
        Substitution promoted;
        walk(trip, [&](const Op& op) {
            if (promotes(&op)) promoted[op.result()] = counter;
        });
        substitute(wide.regions.front(), promoted);
        const auto counting = analysis::counted(symbols, wide);
        if (!counting || counting->counter != counter || !stays_within(*counting, type(own)))
            return;
        loop = std::move(wide);
        changed = true;
    }

    /// As in `size_t best = 0; ... if (a[i] > a[best]) best = i;`
    void narrow_bookmark(Op& loop, int parameter) {
        Region& trip = loop.regions.front();
        const Value old = trip.parameters[parameter];
        const auto first = symbols.integer(loop.operands[parameter]);
        if (!type(old).is_integer() || type(old).scalar_bytes() < 4 || type(old) == Scalar::i32 ||
            type(old).is_vector() || !first || *first != static_cast<std::int32_t>(*first) ||
            trip.ops.back().code != Opcode::repeat)
            return;
        const Definitions inside(trip);
        const Op* choice = inside.of(trip.ops.back().operands[parameter], Opcode::select);
        if (choice == nullptr || (choice->operands[1] == old) == (choice->operands[2] == old))
            return;
        const int fresh = choice->operands[1] == old ? 2 : 1;
        const Op* cast = inside.of(choice->operands[fresh], Opcode::convert);
        if (cast == nullptr || type(cast->operands.front()) != Scalar::i32) return;

        const Value bookmark = trip.parameters[parameter] = symbols.new_value(Scalar::i32);
        const Value next = trip.ops.back().operands[parameter] = symbols.new_value(Scalar::i32);
        Op narrow{.code = Opcode::select,
                  .operands = {choice->operands[0], bookmark, bookmark},
                  .results = {next},
                  .where = choice->where};
        narrow.operands[fresh] = cast->operands.front();
        loop.operands[parameter] = integer(*first);
        trip.ops.insert(trip.ops.end() - 1, std::move(narrow));
        trip.ops.insert(trip.ops.begin(), {.code = Opcode::convert,
                                           .operands = {bookmark},
                                           .results = {old},
                                           .where = loop.where});
        changed = true;
    }

    const Region before;
    const Definitions definitions;
};

} // namespace

void count_in_ints(Builder& b, Op& loop, const CountedLoop& counting) {
    const Value test = counting.comparison->result();
    const Value limit = b.convert(counting.limit, Scalar::i32);
    const Value counter = replace_parameter(b, loop, counting.parameter, counting.step);
    for (Op& op : loop.regions.front().ops) {
        if (!is_pure(op) || op.result() != test) continue;
        for (Value& operand : op.operands) operand = operand == counting.counter ? counter : limit;
    }
}

bool use_int_counters(Symbols& symbols, Function& function) {
    const auto has_other_integers = [&](const Op& op) {
        return op.code == Opcode::loop && std::ranges::any_of(op.operands, [&](Value value) {
                   return symbols.type(value).is_integer() && symbols.type(value) != Scalar::i32;
               });
    };
    if (count_ops(function.body, has_other_integers) == 0) return false;
    CounterNarrower narrower(symbols, function.body);
    narrower.run(function.body);
    return narrower.changed;
}

} // namespace bacon::passes
