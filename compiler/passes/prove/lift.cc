// `hoist` leaves a load in its loop unless it is proved safe. One such as `a[order[$x]]` is instead
// made before the loop if its indices are in range. The loop keeps the check, and so its faults.
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Lifter : public Rewriter {
  public:
    Lifter(Symbols& symbols, const Launch& launch, const Host& host, Notes& notes)
        : Rewriter(symbols), extents(extents_of_arrays(host.function, launch.known)),
          written(written_memories(symbols, launch.fast->body)), notes(notes) {}

    bool changed = false;

  private:
    void visit(Op op) override {
        if (op.code != Opcode::loop) return keep(std::move(op));
        Region& trip = op.regions.front();
        trip = rewritten(std::move(trip));

        std::set<Value> inside(trip.parameters.begin(), trip.parameters.end());
        Substitution lifted;
        for (const Op& inner : trip.ops) {
            const auto is_inside = [&](Value value) { return inside.contains(value); };
            if (can_lift(inner) && std::ranges::none_of(inner.operands, is_inside))
                lifted[inner.result()] = load_if_in_range(inner);
            inside.insert(inner.results.begin(), inner.results.end());
        }
        substitute(trip, lifted);
        append(std::move(op));
    }

    [[nodiscard]] bool can_lift(const Op& op) {
        if (op.code != Opcode::load || op.in_bounds || op.rank == 0 || written.contains(op.memory))
            return false;
        return has_own_extents(symbols, op, extents[op.memory]) &&
               op.rank == symbols.memory(op.memory).rank;
    }

    [[nodiscard]] Value load_if_in_range(const Op& original) {
        changed = true;
        where = original.where;
        notes.add(where, Note::lifted, symbols.memory(original.memory).name);
        const Address address = address_of(original);
        const Type loaded = type(original.result());
        Value exists = boolean(true);
        for (int i = 0; i < original.rank; ++i)
            exists =
                both(exists, apply(Opcode::in_range, {address.indices[i], address.extents[i]}));
        return branch(
                   exists, [&](Label) { return Values{load(address, loaded)}; },
                   [&](Label) { return Values{zero(loaded)}; })
            .front();
    }

    std::map<MemoryId, Extents> extents;
    std::set<MemoryId> written;
    Notes& notes;
};

} // namespace

bool lift_loads(Symbols& symbols, Launch& launch, const Host& host, Notes& notes) {
    if (!contains(launch.fast->body, Opcode::loop) || !contains(launch.fast->body, Opcode::fault))
        return false;
    Lifter lifter(symbols, launch, host, notes);
    lifter.run(launch.fast->body);
    return lifter.changed;
}

} // namespace bacon::passes
