#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/pictures.hh"
#include "analysis/pointees.hh"
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr std::int64_t most_trips = 32;
constexpr std::int64_t most_totals = 16;
constexpr std::int64_t most_ops = 2000;
constexpr int most_bytes_in_registers = 128; ///< Of a variable.
constexpr int largest_unrolled_body = 900;
constexpr int largest_growing_kernel = 20000;

bool gains_from_known_places(const Memory& memory) {
    return memory.space == Space::variable && (memory.is_packet || !memory.stays_in_memory);
}

class Unroller : public Rewriter {
  public:
    Unroller(Symbols& symbols, int room) : Rewriter(symbols), room(room) {}

    bool changed = false;
    const analysis::Strides* strides = nullptr; ///< For windows.
    std::set<Label> spared;
    std::set<Label> chosen; ///< If there are any, no others are wanted.

  private:
    void visit(Op op) override {
        const auto loop = analysis::counted(symbols, op);
        const auto trips = loop ? analysis::trip_count(symbols, *loop) : std::nullopt;
        if (!trips || *trips > most_trips || spared.contains(op.label) || !is_wanted(op, *trips))
            return keep(std::move(op));
        changed = true;
        // The last copy only reaches the guard, and folding drops the rest of it.
        Op whole{.code = Opcode::block, .results = op.results, .label = op.label};
        update_uses(op);
        Region body = std::move(op.regions.front());
        const Values parameters = std::exchange(body.parameters, {});
        whole.regions.push_back(region([&] {
            Values carried = op.operands;
            for (std::int64_t trip = 0; trip <= *trips; ++trip) {
                Substitution substitution;
                for (std::size_t i = 0; i < carried.size(); ++i) {
                    substitution[parameters[i]] = carried[i];
                }
                Region copy = clone(symbols, body, substitution);
                carried = copy.ops.back().operands;
                copy.ops.pop_back();
                for (Op& inner : copy.ops) append(std::move(inner));
            }
            append({.code = Opcode::unreachable});
        }));
        append(std::move(whole));
    }

    [[nodiscard]] bool is_wanted(const Op& loop, std::int64_t trips) {
        if (!chosen.empty()) return chosen.contains(loop.label);
        if (trips > 1 && contains(loop, Opcode::launch)) return false;
        const std::int64_t size = trips * size_of(loop);
        if (room > 0)
            return is_window(loop, trips) && (room = std::max<std::int64_t>(room - size, 1)) > 1;
        const Region& body = loop.regions.front();
        const Definitions definitions(body);
        bool indexes = trips <= 1 || (trips <= most_totals && picks_totals(loop));
        for (std::size_t i = 0; i < body.parameters.size() && size <= most_ops; ++i) {
            const Op* next = definitions.of(body.ops.back().operands[i], Opcode::add);
            const bool counts = next != nullptr && next->operands[0] == body.parameters[i] &&
                                symbols.integer(next->operands[1]);
            indexes = indexes || (counts && indexes_variable(loop, body.parameters[i]));
        }
        return indexes && size <= most_ops;
    }

    /// As in `@reduce sums[k] += ...`, each of which can then be kept in a register.
    [[nodiscard]] bool picks_totals(const Op& loop) const {
        const Value counter = analysis::counted(symbols, loop)->counter;
        const auto is_picked = [&](const Op& op) {
            return op.code == Opcode::reduce && address_of(op).indices == Values{counter};
        };
        return !contains(loop.regions.front(), Opcode::loop) && count_ops(loop, is_picked) > 0;
    }

    /// Whether the next instance's load is not from the next element.
    [[nodiscard]] bool has_a_row_of_its_own(const Op& op) const {
        if (op.code != Opcode::load || op.rank == 0) return false;
        const auto stride = strides->stride(address_of(op), 0);
        return !stride || std::abs(*stride) > analysis::widest_dense_step * op.number;
    }

    [[nodiscard]] bool is_window(const Op& loop, std::int64_t trips) const {
        // Its inner loops have constant lengths only once it is unrolled.
        const auto is_triangular = [&](const Op& inner) {
            const auto counting = analysis::counted(symbols, inner);
            if (!counting || trips > 8 || analysis::trip_count(symbols, *counting)) return false;
            const analysis::Sources ends = analysis::sources_of(symbols, strides->definitions,
                                                                {counting->first, counting->limit});
            const Definitions inside(loop.regions.front());
            return ends.axes == 0 && ends.outside.empty() &&
                   std::ranges::all_of(ends.opaque, [&](Value source) {
                       return strides->definitions.of(source) == nullptr &&
                              (inside.has(source) ||
                               std::ranges::count(loop.regions.front().parameters, source) > 0);
                   });
        };
        const auto apart = trips >= 8 ? analysis::independent_trips(symbols, loop) : std::nullopt;
        const bool fills_lanes =
            trips > 8 || (apart && !apart->totals.empty() && apart->ordered_step() == nullptr);
        const auto stands_in_the_way = [&](const Op& op) {
            const bool could_spread =
                fills_lanes && (op.has(Order::any) || has_a_row_of_its_own(op));
            return (op.code == Opcode::loop && &op != &loop && !is_triangular(op)) ||
                   could_spread || kind_of(op.code) == OpKind::effect ||
                   (is_write(op) && op.code != Opcode::store) ||
                   (is_pure(op) && analysis::cost_of(symbols, op) > analysis::cost_of_a_division);
        };
        return !analysis::is_escaped(loop) && count_ops(loop, stands_in_the_way) == 0 &&
               (contains(loop, Opcode::load) || (trips <= 8 && has_work_of_a_row(loop)));
    }

    /// Once it is unrolled, that is done once for all tiles of the row.
    [[nodiscard]] bool has_work_of_a_row(const Op& loop) const {
        const auto is_a_rows = [&](const Op& op) {
            const analysis::Axes axes = strides->dependence.of(op);
            return is_pure(op) && axes != 0 && (axes & analysis::only(0)) == 0;
        };
        return 5 * count_ops(loop, is_a_rows) >= size_of(loop);
    }

    /// Whether unrolling would only multiply a loop inside this one.
    [[nodiscard]] bool keeps_inner_loop(const Op& loop) {
        return count_ops(loop.regions.front(), [&](const Op& op) {
                   const auto inner = analysis::counted(symbols, op);
                   return inner && !indexes_variable(op, inner->counter);
               }) > 0;
    }

    [[nodiscard]] bool indexes_variable(const Op& loop, Value counter) {
        if (const auto known = answers.find(counter); known != answers.end()) return known->second;
        const Region& body = loop.regions.front();
        const Definitions definitions(body);
        Values places;
        walk(body, [&](const Op& op) {
            if (is_access(op) && op.memory && gains_from_known_places(symbols.memory(op.memory)) &&
                (symbols.memory(op.memory).element_bytes <= most_bytes_in_registers ||
                 !keeps_inner_loop(loop))) {
                places.insert(places.end(), op.operands.begin(), op.operands.begin() + 1 + op.rank);
            }
            if (is_access(op) && op.rank > 1 &&
                symbols.integer(address_of(op).extents.back()).value_or(most_trips) <=
                    analysis::longest_short_axis)
                places.push_back(op.operands[op.rank]);
            // An inner loop that starts or stops at the counter may index with its own.
            if (const auto inner = analysis::counted(symbols, op);
                inner && indexes_variable(op, inner->counter)) {
                places.insert(places.end(), {inner->first, inner->limit});
            }
        });
        return answers[counter] =
                   analysis::sources_of(symbols, definitions, places).outside.contains(counter);
    }

    std::int64_t room; ///< For the ops of windows; or 0, to unroll for the sake of variables.
    std::map<Value, bool> answers; ///< Of `indexes_variable`, which every outer loop asks again.
};

bool unroll_all_but(Symbols& symbols, Function& function, std::set<Label> spared) {
    if (size_of(function.body) > largest_growing_kernel) return false;
    Unroller unroller(symbols, 0);
    unroller.spared = std::move(spared);
    unroller.run(function.body);
    return unroller.changed;
}

} // namespace

bool unroll(Symbols& symbols, Function& function) { return unroll_all_but(symbols, function, {}); }

bool unroll_but_for_channels(Symbols& symbols, Function& host) {
    std::set<Label> spared;
    for (const Op* launch : launches_of(host)) {
        const Region& body = launch->regions.front();
        if (launch->rank != 2 || count_ops(body, analysis::takes_pointer) > 0) continue;
        if (const Op* loop = analysis::loop_over_channels(symbols, body))
            spared.insert(loop->label);
    }
    return unroll_all_but(symbols, host, spared);
}

void unroll_these(Symbols& symbols, Function& function, const std::set<Label>& loops) {
    Unroller unroller(symbols, 0);
    unroller.chosen = loops;
    unroller.run(function.body);
}

void use_known_values(Symbols& symbols, Function& function, const Substitution& known,
                      bool may_unroll) {
    substitute(function.body, known);
    do {
        fold(symbols, function);
        hoist(symbols, function);
    } while (may_unroll && unroll(symbols, function));
}

bool unroll_windows(Symbols& symbols, Function& function) {
    Unroller unroller(symbols, std::max(largest_unrolled_body - size_of(function.body), 1));
    const Region before = function.body;
    const analysis::Strides strides(symbols, before);
    unroller.strides = &strides;
    unroller.run(function.body);
    return unroller.changed;
}

} // namespace bacon::passes
