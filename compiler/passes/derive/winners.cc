#include "ir/rewriter.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes::derive {
namespace {

class WinnerRevisiter : public Rewriter {
  public:
    WinnerRevisiter(Symbols& symbols, const Activity& activity)
        : Rewriter(symbols), activity(activity) {}

  private:
    /// A parameter that each trip leaves alone, or replaces with `candidate`.
    struct Keeper {
        Op choice;
        std::size_t parameter;
        Value candidate;
        std::vector<Op> recipe; ///< Computes the candidate from the counter alone.
    };

    void visit(Op op) override {
        for (Region& inner : op.regions) inner = rewritten(std::move(inner));
        const auto counting = plain_count(symbols, op);
        if (!counting) return append(std::move(op));
        Region after = region([&] {
            for (std::size_t i = 0, count = op.results.size(); i < count; ++i) {
                if (const auto keeper = keeper_of(op, *counting, i))
                    revisit(op, *counting, i, *keeper);
            }
        });
        append(std::move(op));
        for (Op& later : after.ops) append(std::move(later));
    }

    [[nodiscard]] static Op& exit_of(Op& loop, const analysis::CountedLoop& counting) {
        Op& guard = loop.regions.front().ops[counting.guard];
        return guard.regions[*analysis::leaving_side(guard)].ops.front();
    }

    [[nodiscard]] std::optional<Keeper> keeper_of(Op& loop, const analysis::CountedLoop& counting,
                                                  std::size_t result) const {
        const Region& body = loop.regions.front();
        const Value kept = exit_of(loop, counting).operands[result];
        const std::size_t parameter =
            std::ranges::find(body.parameters, kept) - body.parameters.begin();
        if (!activity.of(loop.results[result]) || parameter == body.parameters.size() ||
            type(kept).is_vector())
            return std::nullopt;
        const Definitions definitions(body);
        const Op* choice = definitions.of(body.ops.back().operands[parameter]);
        if (choice == nullptr ||
            (choice->code != Opcode::select && choice->code != Opcode::minimum &&
             choice->code != Opcode::maximum && !choice->has(Builtin::fmin) &&
             !choice->has(Builtin::fmax)))
            return std::nullopt;
        const Value last = choice->operands.back();
        const Value other = choice->operands[choice->operands.size() - 2];
        if ((last == kept) == (other == kept)) return std::nullopt;

        Keeper keeper{*choice, parameter, last == kept ? other : last};
        const std::set<MemoryId> written = written_memories(symbols, body);
        const std::set<MemoryId> own = declared_memories(loop);
        std::set<Value> wanted{keeper.candidate};
        for (auto op = body.ops.rbegin(); op != body.ops.rend(); ++op) {
            const auto is_wanted = [&](Value value) { return wanted.contains(value); };
            if (std::ranges::none_of(op->results, is_wanted)) continue;
            const bool is_steady = op->code == Opcode::load && !written.contains(op->memory) &&
                                   !own.contains(op->memory) && !contains(loop, Opcode::runtime);
            if (!is_pure(*op) && !is_steady) return std::nullopt;
            keeper.recipe.insert(keeper.recipe.begin(), *op);
            wanted.insert(op->operands.begin(), op->operands.end());
        }
        for (const Value carried : body.parameters)
            if (carried != counting.counter && wanted.contains(carried)) return std::nullopt;
        return keeper;
    }

    [[nodiscard]] Value is_replaced(const Keeper& keeper, Value kept) {
        const Op& choice = keeper.choice;
        if (choice.code == Opcode::select)
            return choice.operands[2] == kept ? choice.operands[0] : invert(choice.operands[0]);
        const bool seeks_least = choice.code == Opcode::minimum || choice.has(Builtin::fmin);
        const Value wins =
            seeks_least ? less(keeper.candidate, kept) : less(kept, keeper.candidate);
        if (choice.code != Opcode::builtin) return wins;
        return either(wins, apply(Opcode::not_equal, {kept, kept}));
    }

    /// Has the loop also give the trip that won. The ops that are emitted belong after it.
    void revisit(Op& loop, const analysis::CountedLoop& counting, std::size_t result,
                 const Keeper& keeper) {
        Region& body = loop.regions.front();
        const Value none = integer(INT32_MIN);
        const Value bookmark = body.parameters.emplace_back(symbols.new_value(Scalar::i32));
        const Value winner = loop.results.emplace_back(symbols.new_value(Scalar::i32));
        loop.operands.push_back(none);
        exit_of(loop, counting).operands.push_back(bookmark);
        Op repeat = std::move(body.ops.back());
        body.ops.pop_back();
        extend(body.ops, [&] {
            repeat.operands.push_back(select(is_replaced(keeper, body.parameters[keeper.parameter]),
                                             counting.counter, bookmark));
            append(std::move(repeat));
        });

        const Value model =
            branch(
                equal(winner, none), [&](Label) { return Values{loop.operands[keeper.parameter]}; },
                [&](Label) {
                    Substitution again{{counting.counter, winner}};
                    for (const Op& op : keeper.recipe) append(clone(symbols, op, again));
                    return Values{substituted(again, keeper.candidate)};
                })
                .front();
        const Value named = std::exchange(loop.results[result], symbols.new_value(type(model)));
        append({.code = Opcode::follow,
                .operands = {loop.results[result], model},
                .results = {named}});
    }

    const Activity& activity;
};

} // namespace

void revisit_winners(Symbols& symbols, Region& scope, const Activity& activity) {
    WinnerRevisiter(symbols, activity).run(scope);
}

} // namespace bacon::passes::derive
