//     @range [m, n, p];  @reduce c[$z, $y] += a[$z, $x] * b[$x, $y];
// becomes
//     @range [m, n];     for (k < p) @reduce total += a[$y, k] * b[k, $x];  c[$y, $x] += total;
#include "analysis/slice.hh"
#include "ir/cells.hh"
#include "passes/launch/remapper.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// With fewer, the cores could not share the work.
constexpr int fewest_instances = 256;

/// The axes that pick the target's element, by its indices from the last.
std::vector<int> axes_of_target(const Symbols& symbols, const analysis::Strides& strides,
                                const Op& reduce) {
    std::vector<int> axes;
    const Memory& memory = symbols.memory(reduce.memory);
    if (memory.space != Space::global || !memory.choices.empty() || reduce.rank != memory.rank ||
        !symbols.constant(reduce.operands.front()) ||
        !Partial(symbols, reduce, Sums::plain).has_plain_operators())
        return {};
    for (int i = reduce.rank; i > 0; --i) {
        const analysis::Linear& form = strides.form(reduce.operands[i]);
        for (int axis = 0; axis < 3; ++axis) {
            if (form.follows(axis) && std::ranges::count(axes, axis) == 0) axes.push_back(axis);
        }
        if (strides.dependence.of(reduce.operands[i]) != 0 && !form.terms.empty()) return {};
    }
    return axes;
}

/// The same, if they suit every `reduce`, and the body does nothing else that a loop would hinder.
std::vector<int> axes_of_targets(const Symbols& symbols, const Launch& launch) {
    const analysis::Strides strides(symbols, launch.general.body);
    std::vector<int> axes;
    std::map<MemoryId, Values> elements;
    const auto stands_in_the_way = [&](const Op& op) {
        if (op.code == Opcode::fault) return symbols.faults[op.number].kind != Fault::Kind::index;
        if (!is_access(op)) return kind_of(op.code) == OpKind::effect;
        const Values place(op.operands.begin(), op.operands.begin() + 1 + 2 * op.rank);
        if (!analysis::sources_of(symbols, strides.definitions, place).opaque.empty()) return true;
        if (op.code != Opcode::reduce) return is_write(op);
        const std::vector<int> own = axes_of_target(symbols, strides, op);
        if (axes.empty()) axes = own;
        const Values indices = address_of(op).indices;
        return std::ssize(own) != launch.rank - 1 || !std::ranges::is_permutation(own, axes) ||
               elements.try_emplace(op.memory, indices).first->second != indices ||
               std::ranges::any_of(indices, [&](Value index) {
                   return std::ranges::none_of(
                              own, [&](int axis) { return strides.form(index).follows(axis); }) &&
                          strides.dependence.of(index) != 0;
               });
    };
    return count_ops(launch.general.body, stands_in_the_way) == 0 ? axes : std::vector<int>{};
}

class LoopMaker : public Remapper {
  public:
    LoopMaker(Symbols& symbols, const Launch& launch)
        : Remapper(symbols, launch), definitions(launch.general.body) {}

    [[nodiscard]] Function body(const std::vector<int>& kept, int summed_axis) {
        return body_of([&] {
            enter(kept);
            walk(launch.general.body, [&](const Op& op) {
                if (op.code == Opcode::reduce) open(op);
            });
            count(integer(0), launch.sizes[summed_axis], integer(1), [&](Value counter) {
                position[summed_axis] = counter;
                run_instance(launch.general);
            });
            for (const auto& [statement, total] : totals) hand_over(total);
        });
    }

  private:
    struct Total {
        const Op* reduce;
        Partial partial;
        Cells cells;
    };

    void open(const Op& reduce) {
        const Partial partial(symbols, reduce, Sums::plain);
        const Cells cells(*this, data_of(reduce));
        cells.set(partial.empty(*this));
        totals.emplace(reduce.label, Total{&reduce, partial, cells});
    }

    void visit(Op op) override {
        if (op.code != Opcode::reduce) return Remapper::visit(std::move(op));
        const Total& total = totals.at(op.label);
        Region adding = region(
            [&] { total.cells.set(total.partial.merged(*this, total.cells.get(), data_of(op))); });
        for (Op& step : adding.ops) {
            const bool rounds = step.code == Opcode::add || step.code == Opcode::multiply;
            if (rounds && type(step.result()).is_float()) step.attribute = Order::any;
            step.where = op.where;
            append(std::move(step));
        }
    }

    void hand_over(const Total& total) {
        Address element = address_of(*total.reduce);
        Substitution known;
        Value exists = boolean(true);
        for (std::size_t i = 0; i < element.indices.size(); ++i) {
            for (Value* part : {&element.indices[i], &element.extents[i]}) {
                *part = analysis::recompute(*this, definitions, *part, known,
                                            [&](int old) { return position[old]; });
            }
            exists =
                both(exists, apply(Opcode::in_range, {element.indices[i], element.extents[i]}));
        }
        when(exists, [&] {
            const Values state = total.cells.get();
            std::vector<Address> places;
            Values scalars;
            for (const int offset : total.reduce->offsets) {
                places.push_back(displaced(*this, element, offset));
                scalars.push_back(load(places.back(), type(state[scalars.size()])));
            }
            scalars = total.partial.applied(*this, scalars, state);
            for (std::size_t i = 0; i < scalars.size(); ++i) store(places[i], scalars[i]);
        });
    }

    const Definitions definitions;
    std::map<Label, Total> totals;
};

} // namespace

std::optional<Alternative> with_sums_in_a_loop(Symbols& symbols, const Launch& launch,
                                               Notes& notes) {
    if (launch.rank < 2 || !launch.group.empty()) return std::nullopt;
    const std::vector<int> kept = axes_of_targets(symbols, launch);
    if (kept.empty()) return std::nullopt;
    int summed = 0;
    while (std::ranges::count(kept, summed) > 0) ++summed;

    const Launch source = copy_of(symbols, launch).launch;
    Alternative other{source};
    other.launch.general = LoopMaker(symbols, source).body(kept, summed);
    keep_axes(symbols, other.launch, kept);
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        const Value trips_less_one = b.subtract(launch.sizes[summed], b.integer(1));
        other.is_better = b.both(
            b.apply(Opcode::in_range, {trips_less_one, b.integer(longest_running_total)}),
            b.less(b.real(fewest_instances - 1, Scalar::f64), count_instances(b, other.launch)));
    });
    notes.add(launch.where, Note::summed_in_a_loop, axis_names[summed]);
    return other;
}

} // namespace bacon::passes
