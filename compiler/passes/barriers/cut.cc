// Cuts a body at its barriers. What the whole group does together stays as it is; all else goes in
// pieces, each of which every member runs before any goes on. A member that has returned or
// faulted sits out the later pieces.
#include "passes/barriers/carrier.hh"
#include "passes/barriers/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A loop may have no end but that its last member has dropped out. Asking that costs barriers.
constexpr int trips_between_polls = 64;

bool is_barrier(const Op& op) { return op.code == Opcode::barrier; }

/// Rebuilds code so that a member can leave it at any barrier, and come back in there. On its way
/// back it skips all other code, and takes each branch as it did before.
class Resumable {
  public:
    static constexpr int entrance = 1;

    /// `waits_at` holds the number of a barrier, or `entrance`, or 0 once the member is through.
    Resumable(Builder& builder, Carrier& carrier, const Cells& waits_at, Label pause)
        : b(builder), carrier(carrier), waits_at(waits_at), pause(pause),
          goal(builder, {builder.integer(0)}) {
        goal.set(waits_at.get());
        b.when(has_arrived(), [&] { b.exit(pause); });
        waits_at.set({b.integer(0)});
        arrive_at(entrance);
    }

    void append(std::vector<Op> ops, bool is_in_loop) {
        std::vector<Op> stretch;
        for (Op& op : ops) {
            if (!contains(op, Opcode::barrier)) {
                stretch.push_back(std::move(op));
                continue;
            }
            b.when(has_arrived(),
                   [&] { carrier.append_stretch(std::exchange(stretch, {}), is_in_loop); });
            b.where = op.where;
            if (is_barrier(op)) {
                wait();
            } else {
                append_construct(std::move(op), is_in_loop);
            }
        }
        carrier.append_stretch(std::move(stretch), is_in_loop);
    }

  private:
    [[nodiscard]] Value has_arrived() { return b.equal(goal.only(), b.integer(0)); }

    void arrive_at(int number) {
        const Value sought = goal.only();
        goal.set({b.select(b.equal(sought, b.integer(number)), b.integer(0), sought)});
    }

    void wait() {
        ++last_number;
        b.when(has_arrived(), [&] {
            waits_at.set({b.integer(last_number)});
            b.exit(pause);
        });
        arrive_at(last_number);
    }

    void append_construct(Op op, bool is_in_loop) {
        const Value is_inside =
            b.apply(Opcode::in_range, {b.subtract(goal.only(), b.integer(last_number + 1)),
                                       b.integer(count_ops(op, is_barrier))});
        b.when(b.either(has_arrived(), is_inside), [&] {
            for (Value& condition : op.operands) condition = carrier.fetch(condition);
            for (Region& inner : op.regions) {
                inner = b.region(
                    [&] { append(std::move(inner.ops), is_in_loop || op.code == Opcode::loop); });
            }
            b.append(std::move(op));
        });
    }

    Builder& b;
    Carrier& carrier;
    const Cells& waits_at;
    Label pause;
    Cells goal; ///< The barrier that the member is on its way back to, or 0.
    int last_number = entrance;
};

class Cutter : public Builder {
  public:
    Cutter(Symbols& symbols, Launch& launch, Context& context)
        : Builder(symbols), launch(launch), context(context),
          lockstep(symbols, launch.general.body, launch.general.label),
          carrier(*this, launch.general.body, lockstep), is_alive(carrier.lasting({integer(0)})),
          waits_at(carrier.lasting({integer(0)})) {}

    void run() {
        Region cut = region([&] {
            trips = Cells(*this, {integer(0)});
            append_in_step(std::move(launch.general.body.ops));
        });
        substitute(cut, guarded_loads);
        prepend(cut, {.ops = std::move(carrier.declarations)});
        launch.general.body = std::move(cut);
    }

  private:
    [[nodiscard]] bool ends_member(const Op& op) const {
        return op.code == Opcode::fault || exits_to(op, launch.general.label);
    }

    template <class RegionOrOp>
    [[nodiscard]] bool may_end_member(const RegionOrOp& code) const {
        return count_ops(code, [&](const Op& op) { return ends_member(op); }) > 0;
    }

    void append_in_step(std::vector<Op> ops) {
        for (Op& op : ops) {
            where = op.where;
            if (lockstep.can_share(op)) {
                share(std::move(op));
            } else if (ends_member(op) || op.code == Opcode::unreachable) {
                // The group gets to what no member can reach, once all of them have dropped out.
                if (op.code == Opcode::fault) stretch.push_back(std::move(op));
                finish_stretch(true);
                exit(launch.general.label);
            } else if (lockstep.is_in_step(op)) {
                finish_stretch();
                append_construct(std::move(op));
            } else if (is_barrier(op) || kind_of(op.code) == OpKind::terminator) {
                finish_stretch();
                append(std::move(op));
            } else if (contains(op, Opcode::barrier)) {
                take_turns(std::move(op));
            } else {
                stretch.push_back(std::move(op));
            }
        }
    }

    /// A load's check stays with the members, and so no longer comes before it.
    void share(Op op) {
        if (op.code != Opcode::load) return append(std::move(op));
        const Address address = address_of(op);
        const Memory& memory = symbols.memory(op.memory);
        const Value old = std::exchange(op.results, {}).front();
        const auto bytes =
            memory.space == Space::table ? std::ssize(memory.contents) : memory.element_bytes;
        const auto starts = std::max<std::int64_t>(bytes - type(old).scalar_bytes() + 1, 0);
        Value is_inside =
            apply(Opcode::in_range, {address.offset, integer(starts, type(address.offset))});
        for (int i = 0; i < op.rank; ++i) {
            is_inside =
                both(is_inside, apply(Opcode::in_range, {address.indices[i], address.extents[i]}));
        }
        guarded_loads[old] = branch(
                                 is_inside, [&](Label) { return Values{emit(op, type(old))}; },
                                 [&](Label) { return zeros_like({old}); })
                                 .front();
    }

    void append_construct(Op op) {
        const bool is_loop = op.code == Opcode::loop;
        some_may_be_out = some_may_be_out || (is_loop && may_end_member(op));
        loop_depth += is_loop ? 1 : 0;
        for (Region& inner : op.regions) {
            Region fresh = region([&] {
                if (is_loop && some_may_be_out) end_if_deserted();
                append_in_step(std::move(inner.ops));
            });
            inner.ops = std::move(fresh.ops);
        }
        loop_depth -= is_loop ? 1 : 0;
        append(std::move(op));
    }

    void end_if_deserted() {
        const Value trip = add(trips.only(), integer(1));
        trips.set({trip});
        when(equal(both(trip, integer(trips_between_polls - 1)), integer(0)),
             [&] { when(invert(poll(is_alive)), [&] { exit(launch.general.label); }); });
    }

    [[nodiscard]] Value poll(const Cells& flag) {
        return emit({.code = Opcode::poll, .memory = flag.memory()}, Scalar::boolean);
    }

    void finish_stretch(bool is_last = false) {
        if (stretch.empty() && !is_first_piece) return;
        append_piece(is_last,
                     [&] { carrier.append_stretch(std::exchange(stretch, {}), loop_depth > 0); });
    }

    void append_piece(bool is_last, const std::function<void()>& fill) {
        Region code = region(fill);
        const bool loses_members = !is_last && may_end_member(code);
        Op piece{.code = Opcode::piece, .label = symbols.new_label(), .where = launch.where};
        retarget(code, launch.general.label, piece.label);
        piece.regions.push_back(region_of(piece.label, [&](Label) {
            if (some_may_be_out)
                when(equal(is_alive.only(), integer(0)), [&] { exit(piece.label); });
            if (loses_members) is_alive.set({integer(0)});
            for (Op& op : code.ops) append(std::move(op));
            if (std::exchange(is_first_piece, false) || loses_members) is_alive.set({integer(1)});
            return Values{};
        }));
        some_may_be_out = some_may_be_out || loses_members;
        append(std::move(piece));
    }

    /// Members may go different ways here. In each turn, each runs on to its next barrier.
    void take_turns(Op construct) {
        context.notes.add(construct.where, Note::members_diverge);
        extend(stretch, [&] { waits_at.set({integer(Resumable::entrance)}); });
        finish_stretch();
        some_may_be_out = some_may_be_out || may_end_member(construct);
        loop({}, [&](Label turns, const Values&) {
            append_piece(false, [&] {
                block([&](Label pause) {
                    Resumable(*this, carrier, waits_at, pause)
                        .append({std::move(construct)}, loop_depth > 0);
                    return Values{};
                });
            });
            when(invert(poll(waits_at)), [&] { exit(turns); });
            return Values{};
        });
    }

    Launch& launch;
    Context& context;
    analysis::Lockstep lockstep;
    Carrier carrier;
    Cells is_alive;
    Cells waits_at;
    Cells trips;             ///< The group's own.
    std::vector<Op> stretch; ///< What is to go in the next piece.
    Substitution guarded_loads;
    bool is_first_piece = true; ///< It brings the members to life.
    bool some_may_be_out = false;
    int loop_depth = 0;
};

} // namespace

void cut_at_barriers(Symbols& symbols, Launch& launch, Context& context) {
    context.notes.add(launch.where, Note::cut_at_barriers);
    Cutter(symbols, launch, context).run();
}

} // namespace bacon::passes
