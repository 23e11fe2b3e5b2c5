// Where several instances may write one number, the derivative must go to just the one whose number
// stays. So a rehearsal of the launch elects it, and the others then keep away.
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/derive/accesses.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes::derive {
namespace {

/// A ballot has a record for each float: the ticket that leads, or 0, and then that ticket's
/// number.
constexpr int record_bytes = 16;
constexpr int ballot_scale = record_bytes / 4;

using Ballots = std::map<MemoryId, MemoryId>;

/// Rewrites a launch's accesses to the floats of the memories that have ballots.
class Voter : public Rewriter {
  public:
    Voter(Symbols& symbols, const Ballots& ballots) : Rewriter(symbols), ballots(ballots) {}

    void rewrite(Op& launch) {
        where = launch.where;
        Region prologue = region([&] {
            ticket = add(instance_number(*this, range_of(launch)), integer(1, Scalar::i64));
            instances = instance_count(*this, range_of(launch));
            next_ticket = new_cell(*this, Scalar::i64);
            store(start_of(next_ticket), ticket);
        });
        run(launch.regions.front());
        prepend(launch.regions.front(), std::move(prologue));
    }

  protected:
    [[nodiscard]] bool is_contested(const Op& op) const {
        return is_access(op) && ballots.contains(op.memory) &&
               accessed_type(symbols, op).is_float() &&
               (op.code != Opcode::reduce || reducer_of(op) != Reducer::sum);
    }

    /// Calls `visit` with the place of each scalar, its record, and what is written there.
    void for_each_scalar(const Op& op,
                         const std::function<void(const Address&, const Address&, Value)>& visit) {
        const Type whole = accessed_type(symbols, op);
        const Values data = data_of(op);
        const bool reduces = op.code == Opcode::reduce;
        for (int i = 0; i < (reduces ? std::ssize(data) : whole.width); ++i) {
            const Address place = displaced(*this, address_of(op),
                                            reduces ? op.offsets[i] : i * whole.scalar_bytes());
            Address record = place;
            record.memory = ballots.at(op.memory);
            record.offset = multiply(place.offset, integer(ballot_scale, type(place.offset)));
            record.element_bytes *= ballot_scale;
            visit(place, record, reduces ? data[i] : data.empty() ? Value{} : extract(data[0], i));
        }
    }

    /// Each run of a `@reduce` has a ticket of its own, since one instance may offer many numbers.
    [[nodiscard]] Value take_ticket() {
        const Value taken = load(start_of(next_ticket), Scalar::i64);
        store(start_of(next_ticket), add(taken, instances));
        return taken;
    }

    Value ticket;

  private:
    const Ballots& ballots;
    Value instances;
    MemoryId next_ticket;
};

class Rehearsal : public Voter {
  public:
    Rehearsal(Symbols& symbols, const Ballots& ballots, std::set<MemoryId> own,
              std::map<MemoryId, MemoryId> copies)
        : Voter(symbols, ballots), own(std::move(own)), copies(std::move(copies)) {}

  private:
    void visit(Op op) override {
        if (op.code == Opcode::print) return;
        if (is_contested(op) && op.code == Opcode::store) {
            for_each_scalar(op,
                            [&](auto&, const Address& record, Value) { store(record, ticket); });
        } else if (is_contested(op) && op.code == Opcode::reduce) {
            const Value taken = take_ticket();
            for_each_scalar(op, [&](auto&, const Address& record, Value number) {
                when(equal(number, number), [&] { offer(record, taken, number, reducer_of(op)); });
            });
        }
        if (copies.contains(op.memory) && op.code != Opcode::reduce) {
            op.memory = copies.at(op.memory);
        } else if (is_write(op) && !own.contains(op.memory)) {
            return;
        }
        keep(std::move(op));
    }

    void offer(const Address& record, Value taken, Value number, Reducer reducer) {
        append_reduce(
            *this, record, {taken, number}, {0, record_bytes / 2}, "election",
            [&](const Values& old, const Values& fresh) {
                const Value none = zero(Scalar::i64);
                const Value is_better =
                    reducer == Reducer::least ? less(fresh[1], old[1]) : less(old[1], fresh[1]);
                const Value is_first = both(equal(old[1], fresh[1]), less(fresh[0], old[0]));
                const Value wins = both(less(none, fresh[0]),
                                        either(equal(old[0], none), either(is_better, is_first)));
                return Values{select(wins, fresh[0], old[0]), select(wins, fresh[1], old[1])};
            });
    }

    std::set<MemoryId> own;
    std::map<MemoryId, MemoryId> copies;
};

class Performance : public Voter {
  public:
    using Voter::Voter;

  private:
    void visit(Op op) override {
        if (!is_contested(op)) return keep(std::move(op));
        const Value mine = op.code == Opcode::reduce ? take_ticket() : ticket;
        Values loaded;
        for_each_scalar(op, [&](const Address& place, const Address& record, Value number) {
            const Value is_elected = equal(load(record, Scalar::i64), mine);
            if (op.code != Opcode::load) return when(is_elected, [&] { write(op, place, number); });
            const auto read = [&](bool is_own) {
                return [&, is_own](Label) {
                    Op part = make_access(Opcode::load, place);
                    part.is_sole_writer = is_own;
                    return Values{emit(std::move(part), type(op.result()).scalar)};
                };
            };
            loaded.push_back(branch(is_elected, read(true), read(false)).front());
        });
        if (op.code == Opcode::load) replace(op.result(), compose(loaded));
    }

    void write(const Op& op, const Address& place, Value number) {
        if (op.code == Opcode::store) return store(place, number);
        const std::string& name = op.get<Operator>().name;
        const bool is_least = reducer_of(op) == Reducer::least;
        append_reduce(
            *this, place, {number}, {0}, name, [&](const Values& old, const Values& fresh) {
                const Values both_numbers{old[0], fresh[0]};
                return Values{
                    name.starts_with('f')
                        ? builtin(*named<Builtin>(name), both_numbers, type(number))
                        : apply(is_least ? Opcode::minimum : Opcode::maximum, both_numbers)};
            });
    }
};

class Elector : public Rewriter {
  public:
    Elector(Symbols& symbols, const Region& scope, const Activity& activity)
        : Rewriter(symbols), activity(activity), declared(declarations_in(scope.ops)) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::launch) return keep(std::move(op));
        if (!activity.of(op)) return append(std::move(op));
        Ballots ballots;
        std::set<MemoryId> stored;
        const Accesses accesses(symbols, op);
        for (const auto& [memory, all] : accesses.by_memory) {
            if (!accesses.all(memory, Opcode::store).empty()) stored.insert(memory);
            if (needs_election(accesses, memory)) ballots[memory] = open_ballot(memory);
        }
        walk(op, [&](Op& inner) {
            if (inner.code == Opcode::load && stored.contains(inner.memory))
                inner.is_sole_writer = is_own(accesses, inner);
        });
        if (!ballots.empty()) {
            rehearse(op, ballots, stored);
            Performance(symbols, ballots).rewrite(op);
        }
        append(std::move(op));
    }

    [[nodiscard]] Accesses::List derivative_stores(const Accesses& accesses,
                                                   MemoryId memory) const {
        Accesses::List stores = accesses.all(memory, Opcode::store);
        std::erase_if(stores, [&](const Op* store) { return !activity.moves_derivative(*store); });
        return stores;
    }

    [[nodiscard]] bool is_own(const Accesses& accesses, const Op& load) const {
        Accesses::List together = derivative_stores(accesses, load.memory);
        if (!activity.moves_derivative(load) || together.empty())
            return accesses.may_see_any_store(load);
        together.push_back(&load);
        return accesses.are_apart(together);
    }

    [[nodiscard]] bool needs_election(const Accesses& accesses, MemoryId memory) const {
        const Accesses::List stores = derivative_stores(accesses, memory);
        if (!stores.empty() && !accesses.are_apart(stores)) return true;
        return std::ranges::any_of(accesses.by_memory.at(memory), [&](const Op* access) {
            if (!activity.moves_derivative(*access)) return false;
            if (access->code == Opcode::reduce) return reducer_of(*access) != Reducer::sum;
            const auto is_seen = [&](const Op* store) { return accesses.may_see(*access, *store); };
            return access->code == Opcode::load && !is_own(accesses, *access) &&
                   std::ranges::any_of(stores, is_seen);
        });
    }

    [[nodiscard]] MemoryId open_ballot(MemoryId memory) {
        const MemoryId ballot = memory_like(symbols, memory, "writers_of_");
        symbols.memory(ballot).element_bytes *= ballot_scale;
        symbols.memory(ballot).reals.clear();
        declare(ballot, declared.at(memory));
        return ballot;
    }

    void rehearse(const Op& launch, const Ballots& ballots, const std::set<MemoryId>& stored) {
        std::map<MemoryId, MemoryId> copies;
        for (const MemoryId memory : stored)
            copies[memory] =
                view_of(*this, memory, declared.at(memory), cloned(*this, share_of(*this, memory)));
        Substitution unused;
        Op copy = clone(symbols, launch, unused);
        copy.attribute = Origin::derived;
        walk(copy, [](Op& op) { op.is_sole_writer = false; });
        Rehearsal(symbols, ballots, declared_memories(copy), copies).rewrite(copy);
        append(std::move(copy));
    }

    const Activity& activity;
    std::map<MemoryId, Values> declared;
};

} // namespace

void elect_writers(Symbols& symbols, Region& scope, const Activity& activity) {
    Elector(symbols, scope, activity).run(scope);
}

} // namespace bacon::passes::derive
