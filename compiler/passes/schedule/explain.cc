#include "passes/schedule/explain.hh"

#include "analysis/cost.hh"
#include "analysis/trips.hh"

#include <cmath>

namespace bacon::passes {

using namespace ir;

namespace {

class Explainer {
  public:
    Explainer(const Symbols& symbols, const Launch& launch, const Schedule& schedule,
              Estimate& model, Notes& notes)
        : symbols(symbols), launch(launch), body(launch.fast_or_general().body),
          strides(symbols, body), schedule(schedule), model(model), notes(notes),
          has_wide_data(count_ops(body, [&](const Op& op) {
                            return is_access(op) && accessed_type(symbols, op).scalar_bytes() == 8;
                        }) > 0) {}

    void run(const std::vector<Location>& ordered_sums) {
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
        if (total == 0 || is_the_librarys()) return;
        const Line& worst = std::ranges::max_element(lines, {}, [](const auto& entry) {
                                return entry.second.cost;
                            })->second;
        const auto is_there = [&](Location sum) {
            return sum.file == worst.where.file && sum.line == worst.where.line;
        };
        const Cause cause = std::ranges::any_of(ordered_sums, is_there)
                                ? Cause{Note::costly_order, {}}
                                : main_cause(worst);
        const int tenths = std::max(static_cast<int>(std::lround(10 * worst.cost / total)), 1);
        const char* whole = launch.is_one_of_many ? "% of this step's time" : "% of the time";
        notes.add(worst.where, cause.first, std::to_string(10 * tenths) + whole, cause.second);
    }

  private:
    using Cause = std::pair<Note, std::string>;
    struct Line {
        Location where;
        double cost = 0;
        std::map<Cause, double> causes;
    };

    /// All that a step of the library does is placed at the call, where nothing can be changed.
    [[nodiscard]] bool is_the_librarys() const {
        const auto accesses = [&](bool at_the_call) {
            return count_ops(body, [&](const Op& op) {
                return is_access(op) && (op.where == launch.where) == at_the_call;
            });
        };
        return accesses(true) > 0 && accesses(false) == 0;
    }

    /// Plain work is many small things, and what stands out of it is worth more to know.
    [[nodiscard]] static Cause main_cause(const Line& line) {
        const auto weight = [](const auto& entry) {
            switch (entry.first.first) {
            case Note::costly_few_instances: return HUGE_VAL;
            case Note::costly_scalars:
            case Note::costly_work: return entry.second / 3;
            case Note::costly_traffic: return entry.second / 1.5;
            default: return entry.second;
            }
        };
        return std::ranges::max_element(line.causes, {}, weight)->first;
    }

    [[nodiscard]] bool is_looked_up(const Op& op) const {
        if (!is_access(op) || !model.is_placed_by_data(op) ||
            (schedule.vectorises && model.table_bytes(op) > 0))
            return false;
        const Memory& memory = symbols.memory(op.memory);
        return op.code == Opcode::reduce ||
               (memory.where != op.where && memory.space == Space::global && !model.is_dense(op));
    }

    [[nodiscard]] Cause cause_of(const Op& op) const {
        // Otherwise, it is how a `@reduce` reaches a large target.
        if (op.code == Opcode::atomic && launch.needs_one_rank) return {Note::costly_atomic, {}};
        if (op.code == Opcode::push) return {Note::costly_push, symbols.memory(op.memory).name};
        if (is_looked_up(op))
            return {op.code == Opcode::load ? Note::costly_look_up : Note::costly_scatter,
                    symbols.memory(op.memory).name};
        if (op.code == Opcode::reduce && model.overlaps(op))
            return {Note::costly_copies, symbols.memory(op.memory).name};
        if (is_access(op) && model.streams(op)) return {Note::costly_traffic, {}};
        if (!is_pure(op)) return {Note::costly_work, {}};
        if (symbols.type(op.result()) == Scalar::f64 && !has_wide_data)
            return {Note::costly_doubles, {}};
        if (analysis::cost_of(symbols, op) < analysis::cost_of_a_division)
            return {Note::costly_work, {}};
        if (op.code != Opcode::builtin) return {Note::costly_division, {}};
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
            if (loop != nullptr && is_read_again(op)) causes[&op] = {Note::costly_work, {}};
            if (loop != nullptr && !in_lanes && !schedule.loops.contains(loop->label) &&
                !contains(loop->regions.front(), Opcode::loop) && !is_looked_up(op))
                causes[&op] = {Note::costly_scalars, {}};
            if (loop != nullptr && is_looked_up(op) && follows_counter(op, *loop))
                causes[&op] = {Note::costly_short_rows, symbols.memory(op.memory).name};
            if (!in_lanes || (op.code != Opcode::load && op.code != Opcode::store)) continue;
            const Memory& memory = symbols.memory(op.memory);
            // All that the library does is placed at the user's call.
            if (memory.where == op.where) continue;
            if (loop != nullptr && sums_whole_columns(op, *loop))
                causes[&op] = {Note::costly_few_instances, memory.name};
            if (model.table_bytes(op) > 0) notes.add(op.where, Note::in_registers, memory.name);
            if (model.has_window(op)) notes.add(op.where, Note::in_a_window, memory.name);
            if (model.is_dense(op) || model.is_nearby(op) || model.has_window(op) ||
                is_packed(op) || model.table_bytes(op) > 0 || model.turning_axis(op))
                continue;
            if (!model.is_placed_by_data(op)) causes[&op] = {reason_for_gathering(op), memory.name};
            if (loop == nullptr || !is_transposed(op, *loop))
                notes.add(op.where, op.code == Opcode::load ? Note::gathered : Note::scattered,
                          memory.name, axis_names[schedule.lane_axis]);
        }
    }

    /// Then only where the loop starts comes from data.
    [[nodiscard]] bool follows_counter(const Op& access, const Op& loop) const {
        const auto counting = analysis::counted(symbols, loop);
        return counting && access.code != Opcode::reduce &&
               strides.form(access.operands[access.rank]).terms.contains(counting->counter);
    }

    /// In a loop, such a load mostly finds what its neighbours have brought into the cache.
    [[nodiscard]] bool is_read_again(const Op& op) const {
        return op.code == Opcode::load && op.rank <= launch.rank && model.streams(op) &&
               strides.stride(address_of(op), 0);
    }

    [[nodiscard]] Note reason_for_gathering(const Op& access) const {
        const auto moves = [&](Value index) {
            return (strides.dependence.of(index) & analysis::only(schedule.lane_axis)) != 0;
        };
        if (access.rank == 0) return Note::costly_gather;
        if (!moves(access.operands[access.rank])) return Note::costly_transposition;
        for (const auto& [term, factor] : strides.form(access.operands[access.rank]).terms) {
            const Op* product = strides.definitions.of(term, Opcode::multiply);
            if (product != nullptr && std::ranges::count_if(product->operands, moves) == 1 &&
                !symbols.constant(product->operands[1]))
                return Note::costly_step;
        }
        return Note::costly_gather;
    }

    /// Only the columns are then shared out among the cores.
    [[nodiscard]] bool sums_whole_columns(const Op& load, const Op& loop) const {
        const auto trips = launch.rank == 1 && load.rank == 2
                               ? analysis::independent_trips(symbols, loop)
                               : std::nullopt;
        return trips && !trips->totals.empty() && trips->counting.counter == load.operands[1] &&
               trips->counting.limit == load.operands[3] && launch.sizes[0] == load.operands[4] &&
               strides.form(load.operands[2]).follows(0);
    }

    [[nodiscard]] bool is_transposed(const Op& access, const Op& loop) const {
        const auto mode = schedule.loops.find(loop.label);
        return mode != schedule.loops.end() && mode->second == LoopMode::transposed &&
               model.moves_along_row(access, loop);
    }

    [[nodiscard]] bool is_packed(const Op& op) const {
        return std::ranges::any_of(schedule.operands, [&](const Operand& operand) {
            return operand.is_packed && op.results == Values{operand.value};
        });
    }

    const Symbols& symbols;
    const Launch& launch;
    const Region& body;
    const analysis::Strides strides;
    const Schedule& schedule;
    Estimate& model;
    Notes& notes;
    bool has_wide_data;
    std::map<const Op*, Cause> causes;
};

} // namespace

void explain_costs(const Symbols& symbols, const Launch& launch, const Schedule& schedule,
                   Estimate model, const std::vector<Location>& ordered_sums, Notes& notes) {
    Explainer(symbols, launch, schedule, model, notes).run(ordered_sums);
}

} // namespace bacon::passes
