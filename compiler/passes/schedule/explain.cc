#include "passes/schedule/explain.hh"

#include "analysis/cost.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

class Explainer {
  public:
    Explainer(const Symbols& symbols, const Schedule& schedule, Estimate& model, Notes& notes)
        : symbols(symbols), schedule(schedule), model(model), notes(notes) {}

    void run(const Region& body) {
        static_cast<void>(model.of(body));
        find_causes(body, schedule.vectorises, nullptr);
        std::map<std::pair<int, int>, Line> lines;
        double total = 0;
        model.for_each_cost(body, 1, schedule.vectorises, [&](const Op& op, double cost) {
            Line& line = lines[{op.where.file, op.where.line}];
            line.where = op.where;
            line.cost += cost;
            line.causes[causes.contains(&op) ? causes.at(&op) : cause_of(op)] += cost;
            total += cost;
        });
        if (total == 0) return;
        const Line& worst = std::ranges::max_element(lines, {}, [](const auto& entry) {
                                return entry.second.cost;
                            })->second;
        const Cause cause = std::ranges::max_element(worst.causes, {}, [](const auto& entry) {
                                return entry.second;
                            })->first;
        const int tenths = std::max(static_cast<int>(std::lround(10 * worst.cost / total)), 1);
        notes.add(worst.where, cause.first, std::to_string(10 * tenths), cause.second);
    }

  private:
    using Cause = std::pair<Note, std::string>;
    struct Line {
        Location where;
        double cost = 0;
        std::map<Cause, double> causes;
    };

    [[nodiscard]] Cause cause_of(const Op& op) const {
        if (op.code == Opcode::atomic) return {Note::costly_atomic, {}};
        if (op.code == Opcode::reduce && model.is_placed_by_data(op))
            return {Note::costly_scatter, symbols.memory(op.memory).name};
        if (is_access(op) && model.streams(op)) return {Note::costly_traffic, {}};
        if (!is_pure(op) || analysis::cost_of(symbols, op) < analysis::cost_of_a_division)
            return {Note::costly_work, {}};
        if (op.code != Opcode::builtin || op.has(Builtin::sqrt)) return {Note::costly_division, {}};
        return {Note::costly_function, name_of(op.get<Builtin>())};
    }

    void find_causes(const Region& region, bool in_lanes, const Op* loop) {
        for (const Op& op : region.ops) {
            const auto mode = schedule.loops.find(op.label);
            if (op.code == Opcode::loop && mode != schedule.loops.end() &&
                mode->second == LoopMode::per_lane) {
                walk(op, [&](const Op& inner) { causes[&inner] = {Note::costly_search, {}}; });
                continue;
            }
            for (const Region& inner : op.regions)
                find_causes(inner, in_lanes, op.code == Opcode::loop ? &op : loop);
            if (!in_lanes || !is_slow_access(op, loop)) continue;
            const Memory& memory = symbols.memory(op.memory);
            // All that the library does is placed at the user's call.
            if (memory.where == op.where) continue;
            notes.add(op.where, op.code == Opcode::load ? Note::gathered : Note::scattered,
                      memory.name, axis_names[schedule.lane_axis]);
            causes[&op] = {Note::costly_gather, memory.name};
        }
    }

    [[nodiscard]] bool is_slow_access(const Op& op, const Op* loop) const {
        if ((op.code != Opcode::load && op.code != Opcode::store) || model.is_dense(op) ||
            model.is_nearby(op))
            return false;
        const auto mode = loop != nullptr ? schedule.loops.find(loop->label) : schedule.loops.end();
        if (mode != schedule.loops.end() && mode->second == LoopMode::transposed &&
            model.moves_along_row(op, *loop))
            return false;
        return std::ranges::none_of(schedule.operands, [&](const Operand& operand) {
            return operand.is_packed && op.results == Values{operand.value};
        });
    }

    const Symbols& symbols;
    const Schedule& schedule;
    Estimate& model;
    Notes& notes;
    std::map<const Op*, Cause> causes;
};

} // namespace

void explain_costs(const Symbols& symbols, const Launch& launch, const Schedule& schedule,
                   Estimate model, Notes& notes) {
    Explainer(symbols, schedule, model, notes).run(launch.fast_or_general().body);
}

} // namespace bacon::passes
