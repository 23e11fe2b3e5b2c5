// `for (i = $x; i < n; i += step)` makes as many trips in most instances as in the middle one. The
// fast box keeps to those, and counts the trips from zero.
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A loop whose counter goes up by what only the host knows.
struct Stepping {
    int parameter = 0;
    Value test, first, limit, step;
    bool includes_limit = false;
    Value trips, last, beyond; ///< The last two are the counter on the last trip, and after it.
};

/// Puts before each such loop the arithmetic that the host's facts are about.
class TripGuesser : public Rewriter {
  public:
    TripGuesser(Symbols& symbols, const Launch& launch)
        : Rewriter(symbols), launch(launch), before(launch.fast->body), definitions(before) {}

    std::map<Label, Stepping> loops;

  private:
    [[nodiscard]] std::optional<Stepping> stepping_of(const Op& loop) const {
        const Region& trip = loop.regions.front();
        const auto guard = std::ranges::find_if_not(trip.ops, is_pure);
        const Op* test =
            analysis::leaving_side(*guard) == 1 ? definitions.of(guard->operands.front()) : nullptr;
        if (test == nullptr || (test->code != Opcode::less && test->code != Opcode::less_equal) ||
            analysis::counted(symbols, loop))
            return std::nullopt;
        const auto counter = std::ranges::find(trip.parameters, test->operands[0]);
        if (counter == trip.parameters.end() || type(*counter) != Scalar::i32) return std::nullopt;
        const auto parameter = static_cast<int>(counter - trip.parameters.begin());
        const Stepping found{parameter,
                             test->result(),
                             loop.operands[parameter],
                             test->operands[1],
                             analysis::step_of(symbols, loop, parameter),
                             test->code == Opcode::less_equal};
        const Definitions inside(trip);
        const auto start = analysis::sources_of(symbols, definitions, {found.first});
        // With a shorter step than the range, few instances would make equally many trips.
        if (start.axes != 0 && std::ranges::count(launch.sizes, found.step) == 0)
            return std::nullopt;
        const bool suits =
            found.step && !inside.has(found.limit) && !inside.has(found.step) &&
            start.opaque.empty() && start.is_portable &&
            analysis::sources_of(symbols, definitions, {found.limit, found.step}).is_invariant();
        return suits ? std::optional(found) : std::nullopt;
    }

    void visit(Op op) override {
        if (auto loop = op.code == Opcode::loop ? stepping_of(op) : std::nullopt) {
            Substitution known;
            const Value middle =
                analysis::recompute(*this, definitions, loop->first, known, [&](int axis) {
                    return divide(launch.sizes[axis], integer(2));
                });
            const Value room = add(subtract(loop->limit, middle),
                                   add(loop->step, integer(loop->includes_limit ? 0 : -1)));
            loop->trips = maximum(divide(room, loop->step), integer(0));
            loop->beyond = add(loop->first, multiply(loop->trips, loop->step));
            loop->last = subtract(loop->beyond, loop->step);
            loops.emplace(op.label, *loop);
        }
        keep(std::move(op));
    }

    const Launch& launch;
    const Region before;
    const Definitions definitions;
};

bool require_its_trips(Builder& b, FastBox& box, const Stepping& loop) {
    const int tie = loop.includes_limit ? 1 : 0;
    auto all = box.bounds.for_order(loop.step, b.integer(1), 0);
    for (const auto& part : {box.bounds.for_order(loop.limit, loop.last, 1 - tie),
                             box.bounds.for_order(loop.beyond, loop.limit, tie)}) {
        if (!all || !part) return false;
        all->add(*part);
    }
    return box.require(all);
}

void count_trips(Builder& b, Op& op, const Stepping& loop) {
    Region& trip = op.regions.front();
    const Value count = b.symbols.new_value(Scalar::i32);
    const Value counter = std::exchange(trip.parameters[loop.parameter], count);
    op.operands[loop.parameter] = b.integer(0);
    Value goes_on;
    Region prologue = b.region([&] {
        b.append({.code = Opcode::add,
                  .operands = {loop.first, b.multiply(count, loop.step)},
                  .results = {counter}});
        trip.ops.back().operands[loop.parameter] = b.add(count, b.integer(1));
        goes_on = b.less(count, loop.trips);
    });
    substitute(trip, {{loop.test, goes_on}});
    prepend(trip, std::move(prologue));
}

} // namespace

bool count_stepping_loops(Symbols& symbols, Launch& launch, Host& host) {
    if (!contains(launch.fast->body, Opcode::loop)) return false;
    TripGuesser guesser(symbols, launch);
    guesser.run(launch.fast->body);
    if (guesser.loops.empty()) return false;
    Builder b(symbols);
    {
        FastBox box(symbols, launch, host);
        std::erase_if(guesser.loops,
                      [&](const auto& entry) { return !require_its_trips(b, box, entry.second); });
    }
    walk(launch.fast->body, [&](Op& op) {
        b.where = op.where;
        if (op.code == Opcode::loop && guesser.loops.contains(op.label))
            count_trips(b, op, guesser.loops.at(op.label));
    });
    return true;
}

} // namespace bacon::passes
