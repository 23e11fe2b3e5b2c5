// A helper that returns "nothing found" is usually followed by a test for just that:
//     hit = near ? work() : none;  if (hit) best = hit;
// Moved into both sides of the first branch, the test folds away in the one that gives constants.
#include "analysis/loops.hh"
#include "ir/builder.hh"
#include "ir/evaluate.hh"
#include "ir/walk.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int longest_look_ahead = 48;

class Threader {
  public:
    explicit Threader(Symbols& symbols) : symbols(symbols) {}

    bool changed = false;

    void visit(Region& region) {
        for (std::size_t at = 0; at < region.ops.size(); ++at) {
            if (is_plain_branch(region.ops[at])) leave_early(region.ops[at], region.ops[at + 1]);
            for (int side = 0; side < 2 && is_plain_branch(region.ops[at]); ++side) {
                if (const std::size_t count = decided_ops(region, at, side)) {
                    at = take_in(region, at, count);
                    break;
                }
            }
            split_guard(region.ops[at]);
            for (Region& inner : region.ops[at].regions) visit(inner);
        }
    }

  private:
    [[nodiscard]] static bool is_plain_branch(const Op& op) {
        return !op.results.empty() && has_plain_sides(op);
    }

    [[nodiscard]] static bool has_plain_sides(const Op& op) {
        const auto ends_it = [&](const Op& inner) { return exits_to(inner, op.label); };
        return op.code == Opcode::branch && count_ops(op, ends_it) == 2 &&
               ends_it(op.regions[0].ops.back()) && ends_it(op.regions[1].ops.back());
    }

    /// `while (k < n && a[k] > 0)` becomes two guards, of which the first counts the loop.
    void leave_early(Op& branch, const Op& guard) {
        const auto leaving = analysis::leaving_side(guard);
        if (!leaving || guard.operands != branch.results) return;
        const Region& way_out = guard.regions[*leaving];
        for (Region& side : branch.regions) {
            const Value outcome = side.ops.back().operands.front();
            if (way_out.ops.size() > 1 || symbols.integer(outcome) != 1 - *leaving) continue;
            side.ops.back() = way_out.ops.back();
            std::ranges::replace(side.ops.back().operands, branch.result(), outcome);
            changed = true;
            return;
        }
    }

    /// So does `k < 8 && x + k < n`, whose second half then has a counter with bounds.
    void split_guard(Op& loop) {
        const auto counting = analysis::counted(symbols, loop);
        if (!counting) return;
        Region& trip = loop.regions.front();
        const auto guard = trip.ops.begin() + static_cast<long>(counting->guard);
        const Definitions inside(trip);
        const Op* both = inside.of(guard->operands.front(), Opcode::bit_and);
        const Value test = counting->comparison->result();
        const auto is_ready = [&](Value value) { return inside.of(value) == nullptr; };
        const Region& way_out = guard->regions.back();
        if (both == nullptr || std::ranges::count(both->operands, test) != 1 ||
            analysis::leaving_side(*guard) != 1 || !guard->results.empty() ||
            way_out.ops.size() > 1 || !std::ranges::all_of(way_out.ops.back().operands, is_ready) ||
            !std::ranges::all_of(counting->comparison->operands, is_ready) ||
            !std::all_of(trip.ops.begin(), guard, [](const Op& op) { return is_pure(op); }))
            return;
        Substitution names;
        Op first = clone(symbols, *guard, names);
        first.operands = {test};
        guard->operands = {both->operands[both->operands[0] == test ? 1 : 0]};
        const auto comparison = trip.ops.begin() + (counting->comparison - trip.ops.data());
        std::rotate(trip.ops.begin(), comparison, comparison + 1);
        trip.ops.insert(trip.ops.begin() + 1, std::move(first));
        changed = true;
    }

    /// How many of the ops after a branch to move, up to the last choice that one side decides.
    [[nodiscard]] std::size_t decided_ops(const Region& region, std::size_t at, int side) {
        const Op& branch = region.ops[at];
        if (branch.regions[side].ops.size() > 1) return 0;
        Substitution known;
        for (std::size_t i = 0; i < branch.results.size(); ++i)
            known[branch.results[i]] = branch.regions[side].ops.back().operands[i];
        std::size_t count = 0;
        for (std::size_t i = at + 1; i < region.ops.size() && i < at + longest_look_ahead; ++i) {
            const Op& original = region.ops[i];
            const bool is_dependent = std::ranges::any_of(
                original.operands, [&](Value use) { return known.contains(use); });
            if (is_pure(original) && !is_dependent) continue;
            if (!is_dependent || (!is_pure(original) && original.code != Opcode::branch)) break;
            Op op{.code = original.code,
                  .operands = original.operands,
                  .attribute = original.attribute};
            for (Value& operand : op.operands) operand = substituted(known, operand);
            const auto truth = symbols.integer(op.operands.front());
            if (op.code == Opcode::branch) {
                const bool does_nothing =
                    truth && original.regions[*truth != 0 ? 0 : 1].ops.size() == 1;
                return does_nothing && has_plain_sides(original) ? i - at : count;
            }
            if (op.code == Opcode::select && truth) {
                known[original.result()] = op.operands[*truth != 0 ? 1 : 2];
                count = i - at;
            } else if (const auto constant =
                           evaluate(symbols, op, symbols.type(original.result()))) {
                known[original.result()] = symbols.value_of(*constant);
            } else {
                break;
            }
        }
        return count;
    }

    /// Gives the branch's new place. What does not depend on it goes before it, and stays uniform.
    std::size_t take_in(Region& region, std::size_t at, std::size_t count) {
        const auto first = region.ops.begin() + static_cast<long>(at);
        const auto end = first + 1 + static_cast<long>(count);
        Op branch = std::move(*first);
        const Values own = branch.results;
        std::set<Value> dependent(own.begin(), own.end());
        Region moved;
        std::vector<Op> before;
        for (auto op = first + 1; op != end; ++op) {
            const bool follows = std::ranges::any_of(
                op->operands, [&](Value use) { return dependent.contains(use); });
            if (follows) {
                dependent.insert(op->results.begin(), op->results.end());
                branch.results.insert(branch.results.end(), op->results.begin(), op->results.end());
            }
            (follows ? moved.ops : before).push_back(std::move(*op));
        }
        moved.ops.push_back(
            {.code = Opcode::exit, .operands = branch.results, .label = branch.label});
        for (Region& side : branch.regions) {
            Substitution names;
            for (std::size_t i = 0; i < own.size(); ++i)
                names[own[i]] = side.ops.back().operands[i];
            side.ops.pop_back();
            std::ranges::move(clone(symbols, moved, names).ops, std::back_inserter(side.ops));
        }
        before.push_back(std::move(branch));
        std::ranges::move(before, region.ops.erase(first + static_cast<long>(before.size()), end) -
                                      static_cast<long>(before.size()));
        changed = true;
        return at + before.size() - 1;
    }

    Symbols& symbols;
};

} // namespace

bool thread_branches(Symbols& symbols, Function& function) {
    Threader threader(symbols);
    threader.visit(function.body);
    return threader.changed;
}

} // namespace bacon::passes
