// On a GPU, a group of work-items shares the operands of its register tiles: it copies a stretch of
// the loop's loads into local memory, and runs that many trips from there.
#include "passes/stage.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int stretch = 16;
/// A work-item's instances come in runs this long, which one load from local memory serves.
constexpr int run_length = 4;
/// Keeps work-items that write down a column of the stage out of each other's banks.
constexpr int padding = 4;
constexpr int local_bytes_promised = 32768;

int width_of(const Schedule& schedule, int axis) {
    return schedule.tiles[0][axis] * schedule.group[axis];
}

Value local_id(Builder& b, const Schedule& schedule, int axis) {
    const int dimension = axis == schedule.lane_axis ? 0 : 1;
    return b.emit({.code = Opcode::work_item, .number = dimension, .text = "get_local_id"},
                  Scalar::i32);
}

class Stager : public Rewriter {
  public:
    Stager(Kernel& kernel, const Plan& plan, const std::array<Value, 3>& corner, Value is_new)
        : Rewriter(kernel), plan(plan), schedule(plan.schedule), definitions(*plan.fast),
          corner(corner), is_new(is_new) {}

  private:
    void visit(Op op) override {
        if (op.code == Opcode::store && is_new) return when(is_new, [&] { append(std::move(op)); });
        if (op.code == Opcode::loop && op.label == plan.operands.front().loop)
            op.operands = run_stretches(op);
        keep(std::move(op));
    }

    /// Gives the values with which the loop itself goes on, for the trips that are left over.
    Values run_stretches(const Op& original) {
        for (const Operand& operand : plan.operands) {
            const int elements = stretch * (width_of(schedule, operand.axis) + padding);
            stages[operand.value] =
                kernel.add({.name = "stage",
                            .space = Space::local,
                            .element_bytes = elements * type(operand.value).scalar_bytes()});
            append({.code = Opcode::declare, .memory = stages[operand.value], .proved = true});
        }
        const analysis::CountedLoop counted = *analysis::counted(kernel, original);
        const Operand& some = plan.operands.front();
        return loop(original.operands, [&](Label label, const Values& carried) {
            const Value counter = carried[counted.parameter];
            const Value left =
                subtract(some.trips, subtract(convert(counter, Scalar::i32), some.first));
            when(less(left, integer(stretch)), [&] { exit(label, carried); });
            append({.code = Opcode::barrier});
            for (const Operand& operand : plan.operands) fill(operand, counter);
            append({.code = Opcode::barrier});
            return run_stretch(original.regions.front(), counted.guard, carried);
        });
    }

    [[nodiscard]] Address in_stage(const Operand& operand, Value trip, Value place) {
        const Value element =
            add(multiply(trip, integer(width_of(schedule, operand.axis) + padding)), place);
        return {.memory = stages.at(operand.value),
                .offset = multiply(element, integer(type(operand.value).scalar_bytes()))};
    }

    /// Neighbouring work-items load neighbouring elements.
    void fill(const Operand& operand, Value counter) {
        const int width = width_of(schedule, operand.axis);
        const int across = schedule.group[schedule.lane_axis];
        const int members = across * schedule.group[*schedule.row_axis];
        const Value member =
            add(multiply(local_id(*this, schedule, *schedule.row_axis), integer(across)),
                local_id(*this, schedule, schedule.lane_axis));
        const int fastest = operand.runs_along_loop ? stretch : width;
        const Value near = both(member, integer(fastest - 1));
        for (int first = 0; first < stretch * width; first += members) {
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
                 .label = kernel.new_label(),
                 .text = "unroll"};
        for (std::size_t i = 0; i + 1 < carried.size(); ++i)
            trips.results.push_back(kernel.new_value(type(carried[i])));
        Substitution fresh;
        Region copy = clone(kernel, body, fresh);
        const Value trip = kernel.new_value(Scalar::i32);
        trips.regions.push_back(region([&] {
            when(equal(trip, integer(stretch)), [&] { exit(trips.label, copy.parameters); });
            Substitution staged;
            for (const Operand& operand : plan.operands) {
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

/// Whether every work-item of a group is sure to run all the trips of the operands' loop.
bool is_run_by_all(const Kernel& kernel, const Plan& plan) {
    const auto& ops = plan.fast->ops;
    const auto loop = std::ranges::find(ops, plan.operands.front().loop, &Op::label);
    if (loop == ops.end()) return false;
    const auto is_straight = [](const Op& op) { return is_pure(op) || op.code == Opcode::load; };
    const analysis::CountedLoop counted = *analysis::counted(kernel, *loop);
    const std::vector<Op>& body = loop->regions.front().ops;
    return std::all_of(ops.begin(), loop, is_straight) &&
           std::ranges::count_if(body, is_straight) == std::ssize(body) - 2 &&
           body[counted.guard].operands.front() == counted.comparison->result();
}

} // namespace

void plan_staging(Kernel& kernel, Plan& plan, Context& context) {
    if (plan.operands.empty() || !plan.reductions.empty() || !context.allows("stage") ||
        !is_run_by_all(kernel, plan))
        return;
    Schedule& schedule = plan.schedule;
    // A repeated instance only has its stores masked, and could fault on what another has stored.
    if (schedule.edge == Schedule::Edge::shift_masked && contains(*plan.fast, Opcode::fault))
        return;
    // The CPU's tile says how many registers an instance needs.
    const int on_cpu =
        schedule.tiles[2][*schedule.row_axis] * schedule.tiles[2][schedule.lane_axis];
    const int rows = on_cpu >= 48 ? 8 : 4;
    const int cols = 4;
    const int members = 16;
    int bytes = 0;
    for (const Operand& operand : plan.operands) {
        if (operand.loop != plan.operands.front().loop) return;
        const int width = members * (operand.axis == schedule.lane_axis ? cols : rows);
        bytes += stretch * (width + padding) * kernel.type(operand.value).scalar_bytes();
    }
    if (bytes > local_bytes_promised) return;
    schedule.tiles[0][*schedule.row_axis] = rows;
    schedule.tiles[0][schedule.lane_axis] = cols;
    schedule.group[*schedule.row_axis] = schedule.group[schedule.lane_axis] = members;
    context.note(plan.where, "stage",
                 "on a GPU, groups share the tile's operands through local memory");
}

Value place_in_group(Builder& b, const Schedule& schedule, int axis) {
    const Value lane = b.emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
    const Value run = b.integer(run_length);
    const Value runs_before =
        b.add(b.multiply(b.divide(lane, run), b.integer(schedule.group[axis])),
              local_id(b, schedule, axis));
    return b.add(b.multiply(runs_before, run), b.apply(Opcode::remainder, {lane, run}));
}

Region with_staged_operands(Kernel& kernel, const Plan& plan, const std::array<Value, 3>& corner,
                            Value is_new) {
    Region body = *plan.fast;
    Stager(kernel, plan, corner, is_new).run(body);
    return body;
}

} // namespace bacon::passes
