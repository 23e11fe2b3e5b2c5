//     @range [m, n];  for (k < n) total += a[$y, k];  b[$y, $x] = a[$y, $x] / total;
// becomes
//     @range [m];     for (k < n) total += a[$x, k];  for (j < n) b[$x, j] = a[$x, j] / total;
#include "analysis/loops.hh"
#include "passes/launch/remapper.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Along a shorter axis, the lanes of one tile already share the loop.
constexpr int fewest_sharers = 32;
constexpr int fewest_lines = 16;

/// A body, in what the instances along one axis have in common and what is their own.
struct Halves {
    Region shared;
    Region own;
};

Halves separate(const Symbols& symbols, const Region& body, int axis) {
    const std::set<MemoryId> written = written_memories(symbols, body);
    std::set<Value> own_values;
    const auto is_own = [&](const Op& op) {
        return (op.code == Opcode::axis && op.number == axis) || is_write(op) ||
               kind_of(op.code) == OpKind::effect ||
               (op.code == Opcode::load && (written.contains(op.memory) ||
                                            symbols.memory(op.memory).space == Space::variable)) ||
               std::ranges::any_of(op.operands,
                                   [&](Value value) { return own_values.contains(value); });
    };
    Halves halves;
    bool may_have_ended = false;
    for (const Op& op : body.ops) {
        may_have_ended |= analysis::is_escaped(op);
        const bool stays = may_have_ended || count_ops(op, is_own) > 0 ||
                           count_ops(op, [&](const Op& inner) {
                               return analysis::may_be_endless(symbols, inner);
                           }) > 0;
        if (stays) own_values.insert(op.results.begin(), op.results.end());
        (stays ? halves.own : halves.shared).ops.push_back(op);
    }
    return halves;
}

/// Its ops, times the trips that they are likely to make.
double weight_of(const Symbols& symbols, const Region& region) {
    double weight = 0;
    for (const Op& op : region.ops) {
        const double times = op.code == Opcode::loop ? analysis::likely_length(symbols, op) : 1;
        weight += 1;
        for (const Region& inner : op.regions) weight += times * weight_of(symbols, inner);
    }
    return weight;
}

class LineMaker : public Remapper {
  public:
    LineMaker(Symbols& symbols, const Launch& launch) : Remapper(symbols, launch) {}

    [[nodiscard]] Function body(Halves halves, int along) {
        return body_of([&] {
            enter(axes_without(launch, along));
            splice(std::move(halves.shared.ops));
            count(integer(0), launch.sizes[along], integer(1), [&](Value counter) {
                position[along] = counter;
                run_instance({halves.own, launch.general.label});
            });
        });
    }
};

} // namespace

std::optional<Alternative> for_shared_loops(Symbols& symbols, const Launch& launch, Notes& notes) {
    const auto needs_its_instance = [](const Op& op) {
        return op.code == Opcode::push || op.code == Opcode::reduce || op.code == Opcode::atomic;
    };
    const Region& body = launch.general.body;
    if (launch.rank < 2 || !launch.group.empty() || !contains(body, Opcode::loop) ||
        count_ops(body, needs_its_instance) > 0 || !chosen_arrays(symbols, body).empty())
        return std::nullopt;
    auto other = without_checks(symbols, launch);
    for (int axis = 0; other && axis < launch.rank; ++axis) {
        Halves halves = separate(symbols, other->launch.general.body, axis);
        const auto loop = std::ranges::find(halves.shared.ops, Opcode::loop, &Op::code);
        if (loop == halves.shared.ops.end() ||
            symbols.integer(launch.sizes[axis]).value_or(fewest_sharers) < fewest_sharers ||
            weight_of(symbols, halves.shared) < weight_of(symbols, halves.own))
            continue;
        notes.add(loop->where, Note::shared_loop, axis_names[axis]);
        other->launch.general = LineMaker(symbols, other->launch).body(std::move(halves), axis);
        keep_axes(symbols, other->launch, axes_without(launch, axis));
        Builder b(symbols);
        b.where = launch.where;
        b.extend(other->choice, [&] {
            const Value are_many =
                b.less(b.real(fewest_lines - 1, Scalar::f64), count_instances(b, other->launch));
            const Value is_long = b.less(b.integer(fewest_sharers - 1), launch.sizes[axis]);
            other->is_better = b.both(other->is_better, b.both(are_many, is_long));
        });
        return other;
    }
    return std::nullopt;
}

} // namespace bacon::passes
