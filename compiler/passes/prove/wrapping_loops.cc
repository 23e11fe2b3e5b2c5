// `while (x < 0) x += n;` is an edge test in the form of a loop. A branch around it shows that.
#include "analysis/linear.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_loop = 24;

class EntryTester : public Rewriter {
  public:
    EntryTester(Symbols& symbols, Region body)
        : Rewriter(symbols), before(std::move(body)), strides(symbols, before) {}

    bool changed = false;

  private:
    /// Whether it carries one position, and does nothing but compute and test that.
    [[nodiscard]] bool moves_a_position(const Op& op) const {
        if (op.code != Opcode::loop || op.operands.size() != 1 || size_of(op) > largest_loop ||
            type(op.operands.front()) != Scalar::i32 ||
            !strides.form(op.operands.front()).has_axes())
            return false;
        const Region& trip = op.regions.front();
        const auto guard =
            std::ranges::find_if(trip.ops, [](const Op& own) { return !is_pure(own); });
        const auto side = analysis::leaving_side(*guard);
        if (!side ||
            !std::all_of(guard + 1, trip.ops.end() - 1, [](const Op& own) { return is_pure(own); }))
            return false;
        const Op& way_out = guard->regions[*side].ops.front();
        return exits_to(way_out, op.label) && way_out.operands == trip.parameters;
    }

    void visit(Op op) override {
        if (!moves_a_position(op)) return keep(std::move(op));
        changed = true;
        update_uses(op);
        const Values results = op.results;
        const Value position = op.operands.front();
        const Region& trip = op.regions.front();
        const auto guard =
            std::ranges::find_if(trip.ops, [](const Op& own) { return !is_pure(own); });
        Substitution names{{trip.parameters.front(), position}};
        for (Op& own : clone(symbols, Region{.ops = {trip.ops.begin(), guard}}, names).ops)
            append(std::move(own));
        const Value test = substituted(names, guard->operands.front());
        const Value enters = analysis::leaving_side(*guard) == 1 ? test : invert(test);
        replace(results, branch(
                             enters,
                             [&](Label) {
                                 const Values moved = op.results = {symbols.new_value(Scalar::i32)};
                                 append(std::move(op));
                                 return moved;
                             },
                             [&](Label) { return Values{position}; }));
    }

    const Region before;
    const analysis::Strides strides;
};

} // namespace

bool test_before_wrapping_loops(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop)) return false;
    EntryTester tester(symbols, function.body);
    tester.run(function.body);
    return tester.changed;
}

} // namespace bacon::passes
