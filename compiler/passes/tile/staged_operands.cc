// On a GPU, a group of work-items shares the operands of its register tiles: it copies a stretch of
// the loop's loads into local memory, and runs that many trips from there.
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/tile/parts.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A work-item's instances come in runs this long, which one load from local memory serves.
constexpr int run_length = 4;

int width_of(const Schedule& schedule, int axis) {
    return schedule.tiles[simt][axis] * schedule.group[axis];
}

Value local_id(Builder& b, const Schedule& schedule, int axis) {
    return b.work_item(WorkItemIndex::local_id, axis == schedule.lane_axis ? 0 : 1);
}

class Stager : public Rewriter {
  public:
    Stager(Symbols& symbols, const Plan& plan, const std::array<Value, 3>& corner, Value is_new)
        : Rewriter(symbols), plan(plan), schedule(plan.schedule),
          definitions(plan.launch.fast->body), corner(corner), is_new(is_new) {}

  private:
    void visit(Op op) override {
        if (op.code == Opcode::store && is_new) return when(is_new, [&] { append(std::move(op)); });
        if (op.code == Opcode::loop && op.label == plan.grid.operands.front().loop)
            op.operands = run_stretches(op);
        keep(std::move(op));
    }

    /// Gives the values with which the loop itself goes on, for the trips that are left over.
    Values run_stretches(const Op& original) {
        for (const SizedOperand& operand : plan.grid.operands) {
            const int elements = staged_trips * (width_of(schedule, operand.axis) + stage_padding);
            stages[operand.value] =
                symbols.add({.name = "stage",
                             .space = Space::local,
                             .element_bytes = elements * type(operand.value).scalar_bytes()});
            append(
                {.code = Opcode::declare, .memory = stages[operand.value], .skips_zeroing = true});
        }
        const analysis::CountedLoop counted = *analysis::counted(symbols, original);
        const SizedOperand& some = plan.grid.operands.front();
        return loop(original.operands, [&](Label label, const Values& carried) {
            const Value counter = carried[counted.parameter];
            const Value left =
                subtract(some.trips, subtract(convert(counter, Scalar::i32), some.start));
            when(less(left, integer(staged_trips)), [&] { exit(label, carried); });
            append({.code = Opcode::barrier});
            for (const SizedOperand& operand : plan.grid.operands) fill(operand, counter);
            append({.code = Opcode::barrier});
            return run_stretch(original.regions.front(), counted.guard, carried);
        });
    }

    [[nodiscard]] Address in_stage(const SizedOperand& operand, Value trip, Value place) {
        const Value element =
            add(multiply(trip, integer(width_of(schedule, operand.axis) + stage_padding)), place);
        return {.memory = stages.at(operand.value),
                .offset = multiply(element, integer(type(operand.value).scalar_bytes()))};
    }

    /// Neighbouring work-items load neighbouring elements.
    void fill(const SizedOperand& operand, Value counter) {
        const int width = width_of(schedule, operand.axis);
        const int across = schedule.group[schedule.lane_axis];
        const int members = across * schedule.group[*schedule.row_axis];
        const Value member =
            add(multiply(local_id(*this, schedule, *schedule.row_axis), integer(across)),
                local_id(*this, schedule, schedule.lane_axis));
        const int fastest = operand.runs_along_loop ? staged_trips : width;
        const Value near = both(member, integer(fastest - 1));
        for (int first = 0; first < staged_trips * width; first += members) {
            const Value far = add(divide(member, integer(fastest)), integer(first / fastest));
            const Value trip = operand.runs_along_loop ? near : far;
            const Value place = operand.runs_along_loop ? far : near;
            Substitution known{
                {operand.counter, add(counter, convert(trip, type(counter).scalar))}};
            const auto position = [&](int axis) {
                return axis == operand.axis ? add(corner[axis], place) : corner[axis];
            };
            store(in_stage(operand, trip, place),
                  analysis::reload(*this, definitions, operand.value, known, position));
        }
    }

    Values run_stretch(const Region& body, std::size_t guard, Values carried) {
        carried.push_back(integer(0));
        Op trips{.code = Opcode::loop,
                 .operands = carried,
                 .label = symbols.new_label(),
                 .attribute = LoopMode::unrolled};
        for (std::size_t i = 0; i + 1 < carried.size(); ++i)
            trips.results.push_back(symbols.new_value(type(carried[i])));
        Substitution fresh;
        Region copy = clone(symbols, body, fresh);
        const Value trip = symbols.new_value(Scalar::i32);
        trips.regions.push_back(region([&] {
            when(equal(trip, integer(staged_trips)), [&] { exit(trips.label, copy.parameters); });
            Substitution staged;
            for (const SizedOperand& operand : plan.grid.operands) {
                staged[fresh.at(operand.value)] =
                    load(in_stage(operand, trip, place_in_group(*this, schedule, operand.axis)),
                         type(operand.value));
            }
            substitute(copy, staged);
            copy.ops.back().label = trips.label;
            copy.ops.back().operands.push_back(add(trip, integer(1)));
            copy.ops.erase(copy.ops.begin() + static_cast<long>(guard));
            for (Op& op : copy.ops) append(std::move(op));
        }));
        trips.regions.front().parameters = copy.parameters;
        trips.regions.front().parameters.push_back(trip);
        Values results = trips.results;
        append(std::move(trips));
        return results;
    }

    const Plan& plan;
    const Schedule& schedule;
    Definitions definitions;
    std::array<Value, 3> corner;
    Value is_new;
    std::map<Value, MemoryId> stages;
};

} // namespace

Value place_in_group(Builder& b, const Schedule& schedule, int axis) {
    const Value lane = b.emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
    const Value run = b.integer(run_length);
    const Value runs_before =
        b.add(b.multiply(b.divide(lane, run), b.integer(schedule.group[axis])),
              local_id(b, schedule, axis));
    return b.add(b.multiply(runs_before, run), b.apply(Opcode::remainder, {lane, run}));
}

Function with_staged_operands(Symbols& symbols, const Plan& plan,
                              const std::array<Value, 3>& corner, Value is_new) {
    Function fast = *plan.launch.fast;
    Stager(symbols, plan, corner, is_new).run(fast.body);
    return fast;
}

} // namespace bacon::passes
