// Vector loops run ahead of the original, which then takes over from wherever they have stopped. So
// they stop short of a fault, and of anything else that only the original order gets right.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/trips.hh"
#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/tile/parts.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Total;
using analysis::Trips;

namespace {

/// So much arithmetic outweighs the gathers and checks of a masked vector.
constexpr int heavy_trip = 40;

/// A processor can mask whole words. A check of each lane costs more than a few light trips.
bool can_mask_tail(const Symbols& symbols, const Op& loop, const analysis::CountedLoop& counting) {
    const Region trip = analysis::one_trip(loop, counting);
    const analysis::Strides strides(symbols, trip);
    const std::set<Label> inside = analysis::labels_in(trip);
    const auto leaves = [&](const Region& side) { return analysis::ends_outside(side, inside); };
    int work = 0;
    walk(trip, [&](const Op& op) { work += is_pure(op) ? analysis::cost_of(symbols, op) : 0; });
    const auto needs_single_lanes = [&](const Op& op) {
        if (work >= heavy_trip && !is_write(op) &&
            (!is_access(op) || (op.rank > 0 && symbols.memory(op.memory).space == Space::global)))
            return false;
        if (std::ranges::any_of(op.regions, leaves)) return strides.dependence.of(op) != 0;
        if (!is_access(op)) return false;
        const auto stride = strides.stride(address_of(op), 0);
        const int bytes = accessed_type(symbols, op).scalar_bytes();
        return op.rank == 0 || symbols.memory(op.memory).space != Space::global ||
               (stride != 0 && (stride != bytes || bytes < 4));
    };
    return counting.step > 0 && symbols.type(counting.counter) == Scalar::i32 &&
           count_ops(trip, needs_single_lanes) == 0;
}

bool fills_vectors(const Symbols& symbols, const analysis::CountedLoop& counting, int lanes) {
    return analysis::trip_count(symbols, counting).value_or(1) % lanes == 0;
}

/// Whether vectors can make all of the trips.
bool needs_no_scalars(const Symbols& symbols, const Op& loop, int lanes) {
    const analysis::CountedLoop counting = *analysis::counted(symbols, loop);
    return counting.test == analysis::CountedLoop::Test::before && counting.step == 1 &&
           symbols.type(counting.counter) == Scalar::i32 &&
           (fills_vectors(symbols, counting, lanes) || can_mask_tail(symbols, loop, counting));
}

class SpreadLoop {
  public:
    SpreadLoop(Builder& builder, const Op& loop, const Trips& trips, const Vectorise& vectorise)
        : b(builder), loop(loop), trips(trips), counting(trips.counting), vectorise(vectorise),
          state(builder, loop.operands), is_doubtful(builder, {builder.boolean(false)}) {
        state.set(loop.operands);
    }

    void run_ahead(int vectors, int lanes) {
        const Values start = state.get();
        const Value first = start[counting.parameter];
        const Value limit = first_beyond();
        const auto [low, high] =
            counting.step > 0 ? std::pair(first, limit) : std::pair(limit, first);
        const int width = vectors * lanes;
        const Value span = b.both(b.subtract(high, low), number(-width));
        const bool has_tail = vectors == 1 && masks_tail;
        const bool goes_to_limit = has_tail || (vectors == 1 && can_repeat_trips());
        const Value is_long = has_tail       ? b.less(number(1), b.subtract(high, low))
                              : vectors == 1 ? b.invert(b.equal(span, number(0)))
                                             : b.less(number(shortest_wide_loop - 1), span);
        b.when(b.both(b.less(low, high), is_long), [&] {
            const Value end = b.add(first, b.multiply(span, number(counting.step)));
            nest(b, vectorise, {.tile = {width, 1, 1}, .lanes = lanes, .tests_ends = true},
                 [&] { run_vectors(start, end, goes_to_limit ? limit : Value{}, width); });
        });
    }

    /// In code that is in lanes already: gives the loop's parameters as each lane leaves them.
    [[nodiscard]] Values run_whole(int lanes) {
        const Value first = loop.operands[counting.parameter];
        const Value limit = b.maximum(counting.limit, first);
        const Value end = b.add(first, b.both(b.subtract(limit, first), number(-lanes)));
        const Values reached = run_until(loop.operands, end, lanes);
        return fills_vectors(b.symbols, counting, lanes) ? reached
                                                         : run_tail(reached, limit, lanes);
    }

    /// What the original loop is to start from.
    [[nodiscard]] Values rest() {
        Values values = state.get();
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = b.select(is_doubtful.only(), loop.operands[i], values[i]);
        return values;
    }

  private:
    [[nodiscard]] Value number(std::int64_t value) {
        return b.integer(value, b.type(counting.counter));
    }

    [[nodiscard]] Value moved(Value counter, Value by) {
        return b.type(counter) == Scalar::i32 ? b.without_wrapping(Opcode::add, counter, by)
                                              : b.add(counter, by);
    }

    /// The limit, as one that the counter stops short of.
    [[nodiscard]] Value first_beyond() {
        if (counting.test != analysis::CountedLoop::Test::up_to) return counting.limit;
        const Combiner inward = counting.step > 0 ? Combiner::minimum : Combiner::maximum;
        const Value step = number(counting.step);
        const Value furthest = b.subtract(b.identity(inward, b.type(step)), step);
        return b.add(b.apply(opcode_of(inward), {counting.limit, furthest}), step);
    }

    /// For trips that the loop may not have. A proved load would be made even so.
    void append_unproved(const std::function<void()>& fill) {
        for (Op& op : b.region(fill).ops) {
            walk(op, [](Op& inner) { inner.in_bounds = inner.never_wraps = false; });
            b.append(std::move(op));
        }
    }

    /// The trips from `reached` to the limit, which are fewer than the lanes. If one of them would
    /// leave the loop, it runs none.
    [[nodiscard]] Values run_tail(const Values& reached, Value limit, int width) {
        const Value left = b.subtract(limit, reached[counting.parameter]);
        const Value is_active = b.less(b.emit({.code = Opcode::lane}, Scalar::i32), left);
        const Cells stops(b, {b.boolean(false)});
        Values after;
        append_unproved([&] {
            after = b.branch(
                is_active,
                [&](Label label) {
                    return run_trips(reached, width, [&] {
                        stops.set({b.boolean(true)});
                        b.exit(label, reached);
                    });
                },
                [&](Label) { return reached; });
        });
        after[counting.parameter] =
            b.select(b.any(stops.only()), reached[counting.parameter], limit);
        return after;
    }

    /// Whether a trip that runs twice does no more than one.
    [[nodiscard]] bool can_repeat_trips() const {
        const std::set<MemoryId> written = written_memories(b.symbols, loop.regions.front());
        const auto shows = [&](const Op& op) {
            return is_access(op) && op.code != Opcode::store && written.contains(op.memory);
        };
        return loop.operands.size() == 1 && count_ops(loop, shows) == 0;
    }

    /// The same as `run_tail`, in a whole vector that overlaps the one which stopped at `end`.
    [[nodiscard]] Values run_last_again(const Values& reached, Value end, Value limit, int width) {
        return b.branch(
            b.both(b.equal(reached.front(), end), b.invert(b.equal(end, limit))),
            [&](Label label) {
                append_unproved([&] {
                    static_cast<void>(run_trips({moved(limit, number(-width * counting.step))},
                                                width, [&] { b.exit(label, reached); }));
                });
                return Values{limit};
            },
            [&](Label) { return reached; });
    }

    [[nodiscard]] Values run_until(const Values& initial, Value end, int width) {
        return b.loop(initial, [&](Label label, const Values& carried) {
            const Value position = carried[counting.parameter];
            b.when(b.equal(position, end), [&] { b.exit(label, carried); });
            Values next = run_trips(carried, width, [&] { b.exit(label, carried); });
            next[counting.parameter] = moved(position, number(width * counting.step));
            return next;
        });
    }

    /// With a `tail_limit`, goes on to there in one more vector.
    void run_vectors(const Values& start, Value end, Value tail_limit, int width) {
        Values initial = start;
        for (const Total& total : trips.totals) {
            Value& value = initial[total.parameter];
            if (!picks(total.combiner)) value = b.identity(total.combiner, b.type(value));
        }
        if (trips.search) initial.push_back(no_win());
        Values reached = run_until(initial, end, width);
        if (tail_limit)
            reached = (masks_tail ? run_tail(reached, tail_limit, width)
                                  : run_last_again(reached, end, tail_limit, width));
        for (const Total& total : trips.totals) {
            Value& value = reached[total.parameter];
            const Value lanes = value;
            value = b.across(total.combiner, lanes);
            if (!picks(total.combiner)) {
                value = b.apply(opcode_of(total.combiner), {start[total.parameter], value});
            } else if (b.type(value).is_float()) {
                // Which zero wins, and what a NaN does, depend on the order.
                const Value is_odd = b.either(b.any(b.invert(b.equal(lanes, lanes))),
                                              b.equal(value, b.zero(b.type(value))));
                b.when(is_odd, [&] { is_doubtful.set({b.boolean(true)}); });
            }
        }
        if (trips.search) take_winner(start, reached);
        state.set(reached);
    }

    /// Each lane of a search also carries when it last won: its counter, plus one if the last of
    /// equal keys wins. No trip has this value.
    [[nodiscard]] Value no_win() { return b.identity(tie_breaker(), b.type(counting.counter)); }

    [[nodiscard]] Combiner tie_breaker() const {
        return trips.search->takes_ties ? Combiner::maximum : Combiner::minimum;
    }

    void take_winner(const Values& start, Values& reached) {
        const Value won_at = reached.back();
        reached.pop_back();
        const Value key = reached[trips.search->key];
        const Value is_best = b.equal(key, b.across(trips.search->combiner, key));
        const Value moment = b.across(tie_breaker(), b.select(is_best, won_at, no_win()));
        const Value is_winner = b.equal(won_at, moment);
        for (const int parameter : trips.search->parameters) {
            const Type type = b.type(reached[parameter]);
            const Value bits =
                type.is_float()
                    ? b.reinterpret(reached[parameter], integer_of(type.scalar_bytes(), true))
                    : reached[parameter];
            const Value found =
                b.across(Combiner::bit_or, b.select(is_winner, bits, b.zero(b.type(bits))));
            reached[parameter] = b.select(b.equal(moment, no_win()), start[parameter],
                                          b.reinterpret(found, type.scalar));
        }
    }

    /// One trip in each lane, upward even if the loop counts down. Gives what the original would
    /// repeat with.
    [[nodiscard]] Values run_trips(Values carried, int width, const std::function<void()>& stop) {
        Value& counter = carried[counting.parameter];
        const Value lane = b.emit({.code = Opcode::lane}, Scalar::i32);
        counter = moved(moved(counter, number(counting.step > 0 ? 0 : 1 - width)),
                        b.convert(lane, b.type(counter).scalar));
        const Region& original = loop.regions.front();
        Substitution names;
        for (std::size_t i = 0; i < original.parameters.size(); ++i)
            names[original.parameters[i]] = carried[i];
        Region trip{.ops = original.ops};
        trip.ops.erase(trip.ops.begin() + static_cast<long>(counting.guard));
        trip = clone(b.symbols, std::move(trip), names);
        for (const Total& total : trips.totals) {
            for (const Value step : total.forgetful_steps) keep_nans(trip, names.at(step));
        }
        Values next = std::move(trip.ops.back().operands);
        trip.ops.pop_back();

        const std::set<Label> inside = analysis::labels_in(trip);
        for (Op& op : trip.ops) {
            walk(op, [](Op& inner) {
                if (inner.code == Opcode::loop) inner.attribute = {};
            });
            const Cells leaves(b, {b.boolean(false)});
            divert_ways_out(op, op, inside, leaves);
            b.append(std::move(op));
            b.when(b.any(leaves.only()), stop);
        }
        if (trips.search) {
            Value wins = b.boolean(true);
            for (const auto& [condition, truth] : trips.search->conditions) {
                const Value own = substituted(names, condition);
                wins = b.both(wins, truth ? own : b.invert(own));
            }
            next.push_back(b.select(wins, b.add(counter, number(trips.search->takes_ties ? 1 : 0)),
                                    carried.back()));
        }
        return next;
    }

    /// Rewrites `max(x, total)` so that a NaN stays in the total, where it will be noticed.
    void keep_nans(Region& region, Value step) {
        for (auto at = region.ops.begin(); at != region.ops.end(); ++at) {
            for (Region& inner : at->regions) keep_nans(inner, step);
            if (at->results != Values{step}) continue;
            const Value total = at->operands[1];
            const Region before = b.region([&] {
                at->operands = {b.equal(total, total), b.apply(at->code, at->operands), total};
            });
            at->code = Opcode::select;
            region.ops.insert(at, before.ops.begin(), before.ops.end());
            return;
        }
    }

    /// A lane that would leave the loop says so instead, and only leaves `top`.
    void divert_ways_out(Op& op, const Op& top, const std::set<Label>& inside,
                         const Cells& leaves) {
        for (Region& region : op.regions) {
            if (!analysis::ends_outside(region, inside)) {
                for (Op& inner : region.ops) divert_ways_out(inner, top, inside, leaves);
                continue;
            }
            region.ops = b.region([&] {
                              leaves.set({b.boolean(true)});
                              b.exit(top.label, b.zeros_like(top.results));
                          }).ops;
        }
    }

    Builder& b;
    const Op& loop;
    const Trips& trips;
    const analysis::CountedLoop& counting;
    const Vectorise& vectorise;
    const bool masks_tail = can_mask_tail(b.symbols, loop, counting);
    Cells state;
    Cells is_doubtful;
};

/// Rewrites loops whose lanes keep their sums from one row to the next.
class RowsInLanes : public Rewriter {
  public:
    RowsInLanes(Symbols& symbols, Label inner, int lanes, const Vectorise& vectorise)
        : Rewriter(symbols), inner(inner), lanes(lanes), vectorise(vectorise) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::loop || op.label != inner) return keep(std::move(op));
        update_uses(op);
        const Trips trips = *analysis::independent_trips(symbols, op);
        const Values reached = SpreadLoop(*this, op, trips, vectorise).run_whole(lanes);
        const std::vector<int> given = *analysis::given_parameters(op, trips.counting);
        for (std::size_t i = 0; i < given.size(); ++i) replace(op.results[i], reached[given[i]]);
    }

    Label inner;
    int lanes;
    const Vectorise& vectorise;
};

class Spreader : public Rewriter {
  public:
    Spreader(Symbols& symbols, int lanes, const Vectorise& vectorise, bool joins_nests)
        : Rewriter(symbols), lanes(lanes), vectorise(vectorise), joins_nests(joins_nests) {}

  private:
    /// Puts the lanes together only after the outer loop. Says whether it could.
    bool spread_nest(Op& outer) {
        update_uses(outer);
        const Op* inner = analysis::spread_loop_within(symbols, outer);
        if (inner == nullptr || !needs_no_scalars(symbols, *inner, lanes)) return false;
        const Trips around = *analysis::independent_trips(symbols, outer);
        const std::vector<int> given = *analysis::given_parameters(outer, around.counting);
        const Label label = inner->label;
        const Values start = outer.operands;
        const Values results = outer.results;
        for (const Total& total : around.totals)
            outer.operands[total.parameter] = identity(Combiner::add, type(start[total.parameter]));
        for (Value& result : outer.results) result = symbols.new_value(type(result));
        RowsInLanes(symbols, label, lanes, vectorise).run(outer.regions.front());
        const Cells sums(*this, results);
        nest(*this, vectorise, {.tile = {lanes, 1, 1}, .lanes = lanes, .tests_ends = true}, [&] {
            Values all = outer.results;
            const int counter = around.counting.parameter;
            append(std::move(outer));
            for (std::size_t i = 0; i < all.size(); ++i) {
                if (given[i] != counter)
                    all[i] = add(start[given[i]], across(Combiner::add, all[i]));
            }
            sums.set(all);
        });
        replace(results, sums.get());
        return true;
    }

    void visit(Op op) override {
        if (op.code == Opcode::loop && joins_nests && spread_nest(op)) return;
        if (!op.has(LoopMode::spread) && !op.has(LoopMode::spread_wide)) return keep(std::move(op));
        update_uses(op);
        if (const auto trips = analysis::independent_trips(symbols, op);
            trips && trips->ordered_step() == nullptr) {
            SpreadLoop spread(*this, op, *trips, vectorise);
            if (op.has(LoopMode::spread_wide)) spread.run_ahead(4, lanes);
            spread.run_ahead(1, lanes);
            op.operands = spread.rest();
        }
        op.attribute = LoopMode::remainder;
        append(std::move(op));
    }

    int lanes;
    const Vectorise& vectorise;
    bool joins_nests;
};

} // namespace

void spread_loops(Symbols& symbols, Function& function, int lanes, const Vectorise& vectorise,
                  bool joins_nests) {
    Spreader(symbols, lanes, vectorise, joins_nests).run(function.body);
}

} // namespace bacon::passes
