// What inlining would cost.
#include "analysis/cost.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/steps/inlining.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::Linear;

namespace {

/// Stands for a length that is known only at run time.
constexpr double unknown_length = 64;
/// A stencil's rows run this many at a time, and share what they compute.
constexpr double rows_in_a_tile = 4;

constexpr double shuffled_load = 4, gathered_load = 16;

double trips_of(const Symbols& symbols, const Op& loop) {
    const auto counting = analysis::counted(symbols, loop);
    const auto trips = counting ? analysis::trip_count(symbols, *counting) : std::nullopt;
    return trips ? static_cast<double>(*trips) : unknown_length;
}

double work_of(const Symbols& symbols, const Op& op) {
    constexpr double multiply_and_shift = 2;
    if (op.code == Opcode::divide && symbols.integer(op.operands[1])) return multiply_and_shift;
    return op.code == Opcode::load ? 1 : analysis::cost_of(symbols, op);
}

double work_on_data(const Symbols& symbols, const Region& region, std::set<Value>& data) {
    double work = 0;
    for (const Op& op : region.ops) {
        const bool scrambles = op.code == Opcode::bit_xor || op.code == Opcode::builtin;
        const auto is_data = [&](Value value) {
            return data.contains(value) || symbols.type(value).is_float();
        };
        if (op.code == Opcode::load ||
            (is_pure(op) && (scrambles || std::ranges::any_of(op.operands, is_data)))) {
            data.insert(op.result());
            work += work_of(symbols, op);
        }
        for (const Region& inner : op.regions)
            work += work_on_data(symbols, inner, data) *
                    (op.code == Opcode::loop ? trips_of(symbols, op) : 1);
    }
    return work;
}

class DemandCounter {
  public:
    DemandCounter(const Symbols& symbols, const OwnIndices& outputs, const Op& consumer)
        : symbols(symbols), consumer(consumer), strides(symbols, consumer.regions.front()) {
        walk(consumer, [&](const Op& op) {
            if (const auto loop = analysis::counted(symbols, op))
                trips[loop->counter] = trips_of(symbols, op);
        });
        walk(consumer, [&](const Op& op) {
            if (op.code == Opcode::load && outputs.contains(op.memory))
                note(op, outputs.at(op.memory));
        });
    }

    [[nodiscard]] Demand demand() const {
        double times = penalty;
        for (const auto& [axis, forms] : indices) times *= along(forms);
        for (int axis = 0; axis < consumer.rank; ++axis) {
            if ((used & analysis::only(axis)) != 0) continue;
            const auto size = symbols.integer(consumer.operands[axis]);
            times *= size ? static_cast<double>(*size) : unknown_length;
        }
        const bool is_shared = used != (1U << consumer.rank) - 1;
        return {times, static_cast<int>(places.size()), load_cost, is_shared && is_in_long_loop};
    }

  private:
    void note(const Op& load, const std::vector<OwnIndex>& own) {
        const Values given = address_of(load).indices;
        places.insert(given);
        const analysis::Sources sources = analysis::sources_of(symbols, strides.definitions, given);
        const bool is_in_loop = std::ranges::any_of(
            sources.opaque, [&](Value source) { return trips.contains(source); });
        for (std::size_t i = 0; i < given.size(); ++i) {
            Linear form = strides.form(unclamped(given[i]));
            form.constant -= own[i].shift;
            indices[own[i].axis.value_or(3 + i)].insert(form);
            if (own[i].axis != 0) continue;
            if (form.axes[0] != 0 && form.axes[0] != 1)
                load_cost = std::max(load_cost, shuffled_load);
            if (form.axes[0] == 0 && form.has_axes() && !is_in_loop) load_cost = gathered_load;
        }
        used |= sources.axes;
        for (const Value source : sources.opaque) {
            if (!trips.contains(source))
                penalty = unknown_length;
            else
                is_in_long_loop |= trips.at(source) >= unknown_length;
        }
    }

    [[nodiscard]] Value unclamped(Value index) const {
        const Op* op = strides.definitions.of(index);
        if (op == nullptr || (op->code != Opcode::minimum && op->code != Opcode::maximum))
            return index;
        const auto is_fixed = [&](int side) {
            return analysis::sources_of(symbols, strides.definitions, {op->operands[side]})
                .is_invariant();
        };
        return is_fixed(1)   ? unclamped(op->operands[0])
               : is_fixed(0) ? unclamped(op->operands[1])
                             : index;
    }

    /// How often these indices, over all instances, meet each place along one of the producer's
    /// axes.
    [[nodiscard]] double along(const std::set<Linear>& forms) const {
        double count = 0;
        bool are_rows = consumer.rank > 1;
        bool has_constant = false;
        for (const Linear& form : forms) {
            has_constant |= form.is_constant();
            if (form.is_constant()) continue;
            double own = 1;
            bool moves = form.has_axes();
            for (const std::int64_t factor : form.axes)
                own /= static_cast<double>(std::max<std::int64_t>(std::abs(factor), 1));
            for (const auto& [term, factor] : form.terms) {
                if (strides.dependence.of(term) != 0 && !trips.contains(term))
                    own *= repeats_of(term);
                moves |= strides.dependence.of(term) != 0;
            }
            for (const auto& [term, factor] : form.terms)
                if (moves && trips.contains(term)) own *= trips.at(term);
            are_rows &= form.axes == decltype(form.axes){0, 1, 0};
            count += own;
        }
        if (has_constant) count += 1;
        return are_rows && count > 1 ? (count + rows_in_a_tile - 1) / rows_in_a_tile : count;
    }

    /// For how many instances in a row a value stays the same.
    [[nodiscard]] double repeats_of(Value value) const {
        const Op* op = strides.definitions.of(value);
        const auto number = op != nullptr && op->operands.size() == 2
                                ? symbols.integer(op->operands[1])
                                : std::nullopt;
        if (number > 0 && op->code == Opcode::divide) return static_cast<double>(*number);
        if (number > 0 && number < 31 && op->code == Opcode::shift_right) return 1 << *number;
        return rows_in_a_tile;
    }

    const Symbols& symbols;
    const Op& consumer;
    analysis::Strides strides;
    std::map<Value, double> trips;                   ///< By counter.
    std::map<std::size_t, std::set<Linear>> indices; ///< By the producer's axis.
    std::set<Values> places;
    Axes used = 0;
    double load_cost = 1;
    double penalty = 1; ///< For indices that come from data.
    bool is_in_long_loop = false;
};

} // namespace

double work_in(const Symbols& symbols, const Region& body) {
    std::set<Value> data;
    return work_on_data(symbols, body, data);
}

Demand demand_for(const Symbols& symbols, const OwnIndices& outputs, const Op& consumer) {
    return DemandCounter(symbols, outputs, consumer).demand();
}

bool is_function_of_one_load(const Symbols& symbols, const Region& body) {
    const Definitions definitions(body);
    return std::ranges::all_of(body.ops, [&](const Op& op) {
        if (op.code != Opcode::store) return op.regions.empty();
        const analysis::Sources sources = analysis::sources_of(symbols, definitions, data_of(op));
        return sources.axes == 0 && sources.opaque.size() == 1;
    });
}

bool has_long_loop(const Symbols& symbols, const Region& body) {
    return count_ops(body, [&](const Op& op) {
               return op.code == Opcode::loop && trips_of(symbols, op) >= unknown_length;
           }) > 0;
}

} // namespace bacon::passes
