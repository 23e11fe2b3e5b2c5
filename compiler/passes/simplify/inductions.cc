// An integer that each trip moves by the same amount is computed from the loop's counter. After the
// loop, it is computed from the limit.
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class InductionReplacer : public Rewriter {
  public:
    InductionReplacer(Symbols& symbols, Region body)
        : Rewriter(symbols), before(std::move(body)), definitions(before), used(uses_in(before)) {}

    bool changed = false;

  private:
    [[nodiscard]] static std::set<Value> uses_in(const Region& region) {
        std::set<Value> all;
        walk(region, [&](const Op& op) { all.insert(op.operands.begin(), op.operands.end()); });
        return all;
    }

    void visit(Op op) override {
        const auto loop = analysis::counted(symbols, op);
        if (!loop || std::abs(loop->step) != 1) return keep(std::move(op));
        for (int i = 0; i < std::ssize(op.operands); ++i) {
            if (i != loop->parameter) follow_counter(op, i, *loop);
        }
        const Substitution outcomes = known_results(op);
        keep(std::move(op));
        for (const auto& [result, outcome] : outcomes) replace(result, outcome);
    }

    /// What is added to `own` to give `next`, if none of it changes in the loop.
    [[nodiscard]] static std::optional<Values> gains(Value next, Value own,
                                                     const Definitions& inside) {
        if (next == own) return Values{};
        const Op* sum = inside.of(next, Opcode::add);
        if (sum == nullptr || inside.has(sum->operands[0]) == inside.has(sum->operands[1]))
            return std::nullopt;
        const int moving = inside.has(sum->operands[0]) ? 0 : 1;
        auto all = gains(sum->operands[moving], own, inside);
        if (all) all->push_back(sum->operands[1 - moving]);
        return all;
    }

    /// A constant factor goes last, where a pointer is seen to move by whole elements.
    [[nodiscard]] Value times(Value trips, Value step) {
        const Op* product = definitions.of(step, Opcode::multiply);
        if (product == nullptr || !symbols.constant(product->operands[1]) ||
            type(step).scalar_bytes() < 8)
            return multiply(trips, step);
        return multiply(times(trips, product->operands[0]), product->operands[1]);
    }

    void follow_counter(Op& op, int parameter, const analysis::CountedLoop& loop) {
        Region& body = op.regions.front();
        const Value old = body.parameters[parameter];
        const Type own = type(old);
        if (!own.is_integer() || own.is_vector()) return;
        Definitions inside(Region{});
        inside.add(op);
        const auto steps = gains(body.ops.back().operands[parameter], old, inside);
        if (!steps || steps->empty()) return;
        // Wrapping arithmetic is exact here, as long as the trips are counted in enough bits.
        const bool is_narrower = type(loop.counter).scalar_bytes() < own.scalar_bytes();
        if (is_narrower && analysis::may_be_endless(symbols, op)) return;
        // On its way to a limit that it must equal, the counter may wrap round.
        const Scalar counted_in = is_narrower && loop.test == analysis::CountedLoop::Test::until
                                      ? Scalar::u32
                                      : own.scalar;

        Region prologue = region([&] {
            const Value counter = convert(loop.counter, counted_in);
            const Value first = convert(loop.first, counted_in);
            const Value trips = convert(
                loop.step > 0 ? subtract(counter, first) : subtract(first, counter), own.scalar);
            Value moved = zero(own);
            for (const Value step : *steps) moved = add(moved, times(trips, step));
            append({.code = Opcode::add,
                    .operands = {op.operands[parameter], moved},
                    .results = {old}});
        });
        // It is left unused, for `prune`.
        body.parameters[parameter] = body.ops.back().operands[parameter] = symbols.new_value(own);
        prepend(body, std::move(prologue));
        changed = true;
    }

    /// The integers that a loop gives which follow from where its counter stops.
    [[nodiscard]] Substitution known_results(const Op& op) {
        const auto loop = analysis::counted(symbols, op);
        const Op* way_out = analysis::only_way_out(op, *loop);
        if (way_out == nullptr || !analysis::counts_up_plainly(symbols, op, *loop) ||
            loop->test != analysis::CountedLoop::Test::before)
            return {};
        Definitions inside(Region{});
        inside.add(op);
        Substitution outcomes;
        for (std::size_t i = 0; i < op.results.size(); ++i) {
            const Value given = way_out->operands[i];
            if (!type(given).is_integer() || !used.contains(op.results[i]) ||
                analysis::sources_of(symbols, inside, {given}).opaque != std::set{loop->counter})
                continue;
            Substitution known{{loop->counter, maximum(loop->first, loop->limit)}};
            outcomes[op.results[i]] = analysis::recompute(*this, inside, given, known);
            changed = true;
        }
        return outcomes;
    }

    const Region before;
    const Definitions definitions;
    const std::set<Value> used;
};

} // namespace

bool replace_inductions(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop)) return false;
    InductionReplacer replacer(symbols, function.body);
    replacer.run(function.body);
    return replacer.changed;
}

} // namespace bacon::passes
