// If `a[$col + shift]` is in range for a tile's first and last lanes, it is for all of them.
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Small enough that an index cannot wrap all the way round within a tile.
constexpr int largest_stride = 1 << 16;

class SpanChecker : public Builder {
  public:
    SpanChecker(Symbols& symbols, const Region& body, const Layout& layout)
        : Builder(symbols), before(body), strides(symbols, before), layout(layout) {}

    bool changed = false;

    /// Says whether all lanes are still together at the region's end. Those that are not may have
    /// indices which they never use.
    bool visit(Region& region) {
        for (std::size_t at = 0; at < region.ops.size(); ++at) {
            Op& op = region.ops[at];
            if (!is_construct(op) || op.code == Opcode::per_lane) continue;
            if (is_check(op)) {
                at += check_ends(region, at);
                continue;
            }
            const bool stay_together =
                (op.code == Opcode::block || strides.dependence.divergence(op.label) == 0) &&
                std::ranges::all_of(op.regions, [&](Region& inner) { return visit(inner); });
            if (!stay_together && analysis::is_escaped(op)) return false;
        }
        return true;
    }

  private:
    [[nodiscard]] static bool is_check(const Op& op) {
        return op.code == Opcode::branch && op.regions[1].ops.back().code == Opcode::fault &&
               op.regions[0].ops.size() == 1 && exits_to(op.regions[0].ops.front(), op.label);
    }

    /// Gives the number of ops that it has put before the check.
    std::size_t check_ends(Region& region, std::size_t at) {
        Value& condition = region.ops[at].operands.front();
        where = region.ops[at].where;
        std::vector<Op> ops;
        const Value old = condition;
        extend(ops, [&] { condition = at_both_ends(old); });
        if (condition == old) return 0;
        changed = true;
        region.ops.insert(region.ops.begin() + static_cast<long>(at), ops.begin(), ops.end());
        return ops.size();
    }

    [[nodiscard]] Value at_both_ends(Value condition) {
        if (const Op* pair = strides.definitions.of(condition, Opcode::bit_and)) {
            const Values halves{at_both_ends(pair->operands[0]), at_both_ends(pair->operands[1])};
            return halves == pair->operands ? condition : both(halves[0], halves[1]);
        }
        const Op* test = strides.definitions.of(condition, Opcode::in_range);
        if (test == nullptr || varies(test->operands[1]) || type(test->operands[0]) != Scalar::i32)
            return condition;
        const std::int64_t stride = strides.stride(test->operands[0], layout.lane_axis).value_or(0);
        const auto sources = analysis::sources_of(symbols, strides.definitions, {condition}).opaque;
        if (stride == 0 || std::abs(stride) > largest_stride ||
            std::ranges::any_of(sources, [&](Value source) { return varies(source); }))
            return condition;
        const auto in_lane = [&](int lane) {
            Substitution known;
            for (const Value source : sources) known[source] = source;
            return analysis::recompute(*this, strides.definitions, condition, known, [&](int axis) {
                return axis == layout.lane_axis
                           ? integer(lane)
                           : emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
            });
        };
        const Value first = in_lane(0);
        return both(first, in_lane(layout.tile[layout.lane_axis] - 1));
    }

    [[nodiscard]] bool varies(Value value) const {
        return (strides.dependence.of(value) & analysis::only(layout.lane_axis)) != 0;
    }

    const Region before;
    const analysis::Strides strides;
    const Layout& layout;
};

} // namespace

bool check_spans(Symbols& symbols, Function& function, const Layout& layout) {
    if (!contains(function.body, Opcode::fault)) return false;
    SpanChecker checker(symbols, function.body, layout);
    checker.visit(function.body);
    return checker.changed;
}

} // namespace bacon::passes
