#include "passes/derive/totals.hh"

#include "passes/derive/accesses.hh"
#include "passes/derive/arrays.hh"
#include "passes/derive/partials.hh"

namespace bacon::passes::derive {
namespace {

/// Follows a parameter through a trip, as long as terms are only added to it.
class TotalFinder {
  public:
    TotalFinder(const Op& loop, const Activity& activity) : loop(loop), activity(activity) {
        for_each_merge(loop, [&](Value from, Value to) {
            if (!activity.of(to)) return;
            targets.emplace(from, to);
            sources.emplace(to, from);
        });
        std::set<Label> inside;
        walk(loop, [&](const Op& op) {
            if (is_construct(op)) inside.insert(op.label);
            const bool leaves = op.code == Opcode::exit && !inside.contains(op.label);
            const bool computes = is_pure(op) && activity.of(op.result());
            for (std::size_t i = 0; i < op.operands.size(); ++i) {
                if (leaves || (computes && passes_derivative(op, i)) ||
                    (is_write(op) && activity.moves_derivative(op)))
                    users.emplace(op.operands[i], &op);
            }
        });
    }

    [[nodiscard]] std::optional<Values> results_of(std::size_t position) {
        const Values& parameters = loop.regions.front().parameters;
        sums.clear();
        if (!spread(parameters[position])) return std::nullopt;
        Values results;
        for (const Value sum : sums) {
            if (sum != parameters[position] && std::ranges::count(parameters, sum) > 0)
                return std::nullopt;
            if (std::ranges::count(loop.results, sum) > 0) results.push_back(sum);
            for (auto [user, end] = users.equal_range(sum); user != end; ++user)
                if (!only_adds(*user->second)) return std::nullopt;
            for (auto [source, end] = sources.equal_range(sum); source != end; ++source)
                if (sum != parameters[position] && !sums.contains(source->second))
                    return std::nullopt;
        }
        const Value next = loop.regions.front().ops.back().operands[position];
        return sums.contains(next) ? std::optional(results) : std::nullopt;
    }

  private:
    [[nodiscard]] bool spread(Value first) {
        for (Values pending{first}; !pending.empty();) {
            const Value sum = pending.back();
            pending.pop_back();
            if (!sums.insert(sum).second) continue;
            for (auto [target, end] = targets.equal_range(sum); target != end; ++target)
                pending.push_back(target->second);
            for (auto [user, end] = users.equal_range(sum); user != end; ++user) {
                if (!is_pure(*user->second)) return false;
                pending.push_back(user->second->result());
            }
        }
        return true;
    }

    [[nodiscard]] bool only_adds(const Op& op) const {
        const auto is_sum = [&](std::size_t i) { return sums.contains(op.operands[i]); };
        switch (op.code) {
        case Opcode::add: return is_sum(0) != is_sum(1);
        case Opcode::subtract: return !is_sum(1);
        case Opcode::multiply_add: return !is_sum(0) && !is_sum(1);
        case Opcode::select: return is_sum(1) && is_sum(2);
        case Opcode::follow: return true;
        default: return false;
        }
    }

    const Op& loop;
    const Activity& activity;
    std::multimap<Value, Value> targets, sources;
    std::multimap<Value, const Op*> users; ///< Those through which a derivative passes.
    std::set<Value> sums;                  ///< The parameter plus something.
};

/// Whether no trip needs the adjoints in memory that another leaves.
bool has_independent_writes(const Symbols& symbols, const Op& loop, const Activity& activity) {
    std::set<MemoryId> changed = changes_of(symbols, loop).memories;
    std::erase_if(changed, [&](MemoryId memory) { return !activity.of(memory); });
    if (changed.empty()) return true;
    const Accesses accesses(symbols, loop);
    return std::ranges::all_of(changed, [&](MemoryId memory) {
        const auto is_handed_on = [&](const Op& op) {
            return op.memory == memory && !is_access(op);
        };
        if (count_ops(loop, is_handed_on) > 0) return false;
        const Accesses::List& all = accesses.by_memory.at(memory);
        const auto is_sum = [](const Op* op) {
            return op->code == Opcode::reduce && reducer_of(*op) == Reducer::sum;
        };
        return std::ranges::all_of(all, is_sum) || accesses.are_apart(all);
    });
}

/// Whether each trip stores at one index along a dimension, and reads only behind that, or at it
/// once it has stored.
bool is_filled_along(const Accesses& accesses, MemoryId array, int dimension,
                     const analysis::CountedLoop& counting) {
    const Accesses::List stores = accesses.all(array, Opcode::store);
    const analysis::Linear front = accesses.strides.form(stores.front()->operands[1 + dimension]);
    const auto moves = front.terms.find(counting.counter);
    const auto is_steady = [&](const auto& term) {
        return term.first == counting.counter || accesses.is_invariant(term.first);
    };
    if (moves == front.terms.end() || front.has_axes() ||
        !std::ranges::all_of(front.terms, is_steady))
        return false;
    const int direction = (moves->second > 0) == (counting.step > 0) ? 1 : -1;
    return std::ranges::all_of(accesses.by_memory.at(array), [&](const Op* access) {
        const analysis::Linear lead =
            accesses.strides.form(access->operands[1 + dimension]).plus(front, -1);
        if (!lead.is_constant()) return false;
        if (access->code == Opcode::store) return lead.constant == 0;
        const auto precedes = [&](const Op* store) {
            return !accesses.may_follow(*store, *access);
        };
        return access->code == Opcode::load &&
               (lead.constant * direction < 0 ||
                (lead.constant == 0 && std::ranges::all_of(stores, precedes)));
    });
}

} // namespace

std::set<const Op*> sums_that_decide_nothing(const Symbols& symbols, const Op& launch) {
    const Accesses accesses(symbols, launch);
    std::multimap<Value, Value> sources;
    Values deciding;
    for_each_merge(launch, [&](Value from, Value to) { sources.emplace(to, from); });
    walk(launch, [&](const Op& op) {
        const bool is_read_back =
            op.code == Opcode::store && (!accesses.by_memory.contains(op.memory) ||
                                         !accesses.all(op.memory, Opcode::load).empty());
        if (is_read_back || (is_pure(op) && !symbols.type(op.result()).is_float()))
            deciding.insert(deciding.end(), op.operands.begin(), op.operands.end());
        for (const Value operand : is_pure(op) ? op.operands : Values{})
            sources.emplace(op.result(), operand);
    });
    const std::set<Value> decisive = reached_from(deciding, sources, [](Value) { return true; });
    std::set<const Op*> sums;
    walk(launch, [&](const Op& loop) {
        for (std::size_t i = 0; loop.code == Opcode::loop && i < loop.operands.size(); ++i) {
            const Region& body = loop.regions.front();
            const Op* op = body.ops.back().code == Opcode::repeat
                               ? accesses.definitions.of(body.ops.back().operands[i])
                               : nullptr;
            if (op != nullptr && (op->code == Opcode::add || op->code == Opcode::multiply_add) &&
                symbols.type(op->result()).is_float() && !decisive.contains(op->result()) &&
                std::ranges::count(op->operands, body.parameters[i]) == 1)
                sums.insert(op);
        }
    });
    return sums;
}

std::set<MemoryId> arrays_filled_once(const Symbols& symbols, const Op& loop) {
    std::set<MemoryId> filled;
    const auto counting = analysis::counted(symbols, loop);
    if (!counting) return filled;
    const Accesses accesses(symbols, loop);
    for (const auto& [array, all] : accesses.by_memory) {
        const Memory& memory = symbols.memory(array);
        const auto is_unindexed = [&, id = array](const Op& op) {
            return op.memory == id && op.rank != memory.rank;
        };
        if (memory.space != Space::global || accesses.all(array, Opcode::store).empty() ||
            count_ops(loop, is_unindexed) > 0)
            continue;
        for (int dimension = 0; dimension < memory.rank; ++dimension)
            if (is_filled_along(accesses, array, dimension, *counting)) filled.insert(array);
    }
    return filled;
}

std::optional<Totals> running_totals(const Symbols& symbols, const Op& loop,
                                     const Activity& activity) {
    const Values& parameters = loop.regions.front().parameters;
    TotalFinder finder(loop, activity);
    Totals totals;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (activity.is_share(parameters[i])) return std::nullopt;
        if (!activity.of(parameters[i])) continue;
        const std::optional<Values> results = finder.results_of(i);
        if (!results) return std::nullopt;
        totals[i] = *results;
    }
    return has_independent_writes(symbols, loop, activity) ? std::optional(totals) : std::nullopt;
}

} // namespace bacon::passes::derive
