// A fourth axis is folded into the third: `$batch` is a quotient, and `$dep` the remainder. That
// hides what neighbours along `$dep` share, and where its edges are.
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"
#include "passes/steps/passes.hh"
#include "passes/steps/producer.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// The two parts of the third axis.
struct Folding {
    Value divisor;
    std::set<Value> quotients, remainders;
};

/// Only if the body has no other use for that axis.
std::optional<Folding> folding_of(const Region& body) {
    const Definitions definitions(body);
    Folding found;
    bool is_regular = true;
    walk(body, [&](const Op& op) {
        for (const Value& use : op.operands) {
            const Op* axis = definitions.of(use, Opcode::axis);
            if (axis == nullptr || axis->number != 2) continue;
            const Value divisor = op.operands.back();
            is_regular &= (op.code == Opcode::divide || op.code == Opcode::remainder) &&
                          &use == op.operands.data() &&
                          (!found.divisor || found.divisor == divisor);
            if (!is_regular) return;
            found.divisor = divisor;
            (op.code == Opcode::divide ? found.quotients : found.remainders).insert(op.result());
        }
    });
    return is_regular && !found.remainders.empty() ? std::optional(found) : std::nullopt;
}

/// Follows the two parts into the indices of loads.
class FoldingCost {
  public:
    FoldingCost(const Folding& folding, const Region& body)
        : remainders(folding.remainders), from_quotient(folding.quotients),
          from_remainder(remainders) {
        follow(body, false);
    }

    bool is_costly = false;

  private:
    void follow(const Region& region, bool in_loop) {
        for (const Op& op : region.ops) {
            const auto has = [&](const Values& values, const std::set<Value>& set) {
                return std::ranges::any_of(values,
                                           [&](Value value) { return set.contains(value); });
            };
            for (std::set<Value>* set : {&from_quotient, &from_remainder})
                if (is_pure(op) && has(op.operands, *set)) set->insert(op.result());
            if (op.code == Opcode::load) {
                const Values indices = address_of(op).indices;
                const bool is_shared = in_loop && has(indices, from_quotient);
                is_costly |=
                    !has(indices, remainders) && (is_shared || has(indices, from_remainder));
            }
            for (const Region& inner : op.regions)
                follow(inner, in_loop || op.code == Opcode::loop);
        }
    }

    const std::set<Value>& remainders;
    std::set<Value> from_quotient, from_remainder;
};

class Unfolder : public Rewriter {
  public:
    Unfolder(Symbols& symbols, Notes& notes) : Rewriter(symbols), notes(notes) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::launch) return keep(std::move(op));
        if (!gains_from_unfolding(symbols, op)) return append(std::move(op));
        where = op.where;
        notes.add(op.where, Note::launch_per_quotient);
        const Region& body = op.regions.front();
        Substitution known;
        const Value deep =
            analysis::recompute(*this, Definitions(body), folding_of(body)->divisor, known);
        const Value planes = op.operands[2];
        const auto wide = [&](Value size) {
            return convert(maximum(size, integer(0)), Scalar::i64);
        };
        // It need only tell whether there are many.
        const Value plane = minimum(multiply(wide(op.operands[0]), wide(op.operands[1])),
                                    integer(INT32_MAX, Scalar::i64));
        const Value pays = both(
            equal(apply(Opcode::remainder, {planes, deep}), integer(0)),
            call(Call::call_is_worth_a_launch, {multiply(plane, wide(deep))}, Scalar::boolean));
        Substitution fresh;
        Op one = clone(symbols, op, fresh);
        // The folded launch comes first, since only the first can spare a new array its zeroing.
        const auto folded = [&](Label) {
            append(std::move(op));
            return Values{};
        };
        branch(equal(pays, boolean(false)), folded, [&](Label) {
            count(integer(0), divide(planes, deep), integer(1),
                  [&](Value batch) { append(for_one(std::move(one), batch, deep)); });
            call(Call::call_end_step, Values{});
            return Values{};
        });
    }

    [[nodiscard]] Op for_one(Op launch, Value batch, Value deep) {
        Function body{std::move(launch.regions.front()), launch.label};
        const Folding folding = *folding_of(body.body);
        Substitution parts;
        Region prologue = region([&] {
            const Value dep = axis(2);
            for (const Value quotient : folding.quotients) parts[quotient] = batch;
            for (const Value remainder : folding.remainders) parts[remainder] = dep;
        });
        substitute(body.body, parts);
        prepend(body.body, std::move(prologue));
        fold(symbols, body);
        launch.regions.front() = std::move(body.body);
        launch.operands[2] = deep;
        launch.attribute = Origin::part;
        return launch;
    }

    Notes& notes;
};

} // namespace

bool gains_from_unfolding(const Symbols& symbols, const Op& launch) {
    const Region& body = launch.regions.front();
    if (launch.rank < 3 || launch.operands.size() > 3 || launch.has(Origin::checks) ||
        other_effect(symbols, body) != nullptr)
        return false;
    const std::optional<Folding> folding = folding_of(body);
    return folding &&
           analysis::sources_of(symbols, Definitions(body), {folding->divisor}).is_invariant() &&
           FoldingCost(*folding, body).is_costly;
}

void unfold_batches(Symbols& symbols, Function& host, Notes& notes) {
    Unfolder(symbols, notes).run(host.body);
}

} // namespace bacon::passes
