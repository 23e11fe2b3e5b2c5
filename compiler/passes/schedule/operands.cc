#include "passes/schedule/operands.hh"
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"

#include <bit>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

class Finder {
  public:
    Finder(const Symbols& symbols, const Launch& launch, const Schedule& schedule, Context& context)
        : symbols(symbols), schedule(schedule), context(context),
          strides(symbols, launch.fast->body),
          written(written_memories(symbols, launch.fast->body)) {}

    std::vector<Operand> operands;

    void visit(const Region& region, const Op* innermost, int depth) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::load && depth > (schedule.row_axis ? 0 : 1))
                consider(op, *innermost);
            for (const Region& inner : op.regions)
                visit(inner, op.code == Opcode::loop ? &op : innermost,
                      depth + (op.code == Opcode::loop ? 1 : 0));
        }
    }

  private:
    void consider(const Op& load, const Op& owner) {
        const auto loop = analysis::counted(symbols, owner);
        if (!load.in_bounds || written.contains(load.memory) ||
            symbols.type(load.result()).is_vector() || symbols.type(load.result()).is_bool() ||
            !loop || loop->step != 1 || !sources_of({loop->first, loop->limit}).is_invariant()) {
            return;
        }
        const Axes tiled =
            only(schedule.lane_axis) | only(schedule.row_axis.value_or(schedule.lane_axis));
        const analysis::Sources sources = sources_of(load.operands);
        if (!std::has_single_bit(sources.axes & tiled) || sources.opaque != std::set{loop->counter})
            return;
        if (!schedule.row_axis && !is_worth_packing_alone(load, sources.axes)) return;
        Operand operand{.value = load.result(),
                        .packed = made_of(load, owner),
                        .loop = owner.label,
                        .axis = std::countr_zero(sources.axes & tiled),
                        .counter = loop->counter,
                        .first = loop->first,
                        .limit = loop->limit,
                        .includes_limit = loop->test == analysis::CountedLoop::Test::up_to};
        if ((sources.axes & ~tiled) != 0)
            operand.batch_axis = std::countr_zero(sources.axes & ~tiled);
        if (!copies_each_element_once(load, operand)) return;
        const auto& along_row = strides.form(address_of(load).indices.back()).terms;
        operand.runs_along_loop = along_row.contains(operand.counter) &&
                                  along_row.at(operand.counter) > 0 &&
                                  along_row.at(operand.counter) <= analysis::widest_dense_step;
        operand.is_packed = context.allows(Optimisation::pack) &&
                            (operand.axis == schedule.lane_axis || !operand.runs_along_loop ||
                             operand.packed != operand.value);
        if (operand.is_packed) announce(load);
        operands.push_back(operand);
    }

    /// The one value through which the loop uses a load, if that is worth computing beforehand.
    [[nodiscard]] Value made_of(const Op& load, const Op& loop) const {
        std::set<Value> derived{load.result()};
        std::set<Value> used;
        bool costs_something = false;
        Type held = symbols.type(load.result());
        walk(loop, [&](const Op& op) {
            const auto is_derived = [&](Value value) { return derived.contains(value); };
            const auto is_known = [&](Value value) {
                const analysis::Sources sources = sources_of({value});
                return is_derived(value) || (sources.axes == 0 && sources.opaque.empty());
            };
            if (std::ranges::none_of(op.operands, is_derived)) return;
            if (kind_of(op.code) != OpKind::arithmetic ||
                !std::ranges::all_of(op.operands, is_known))
                return void(
                    std::ranges::copy_if(op.operands, std::inserter(used, used.end()), is_derived));
            derived.insert(op.result());
            if (op.code == Opcode::from_half) held = Scalar::f32;
            costs_something |= op.code != Opcode::convert && op.code != Opcode::negate;
        });
        const bool suits = schedule.row_axis && costs_something && used.size() == 1 &&
                           symbols.type(*used.begin()) == held;
        return suits ? *used.begin() : load.result();
    }

    /// Without a register tile, it is an outer loop that makes the same gathers again and again.
    [[nodiscard]] bool is_worth_packing_alone(const Op& load, Axes axes) const {
        const auto stride = strides.stride(address_of(load), schedule.lane_axis);
        return context.allows(Optimisation::pack) && std::popcount(axes) <= 2 &&
               !(stride >= 0 && stride <= load.number) &&
               std::ranges::count(schedule.tiles[simd8], 1) == 2 && !schedule.has_narrow_lanes &&
               schedule.strip == 0;
    }

    [[nodiscard]] analysis::Sources sources_of(const Values& values) const {
        return analysis::sources_of(symbols, strides.definitions, values);
    }

    /// A sliding window, as in `x[$col + k]`, would grow by the length of the loop.
    [[nodiscard]] bool copies_each_element_once(const Op& load, const Operand& operand) {
        const Address address = address_of(load);
        for (const Value index : address.indices) {
            const analysis::Linear& form = strides.form(index);
            const auto along_loop = form.terms.find(operand.counter);
            if (along_loop != form.terms.end() && form.axes[operand.axis] != 0) {
                const std::int64_t a = std::abs(along_loop->second);
                const std::int64_t b = std::abs(form.axes[operand.axis]);
                if (std::max(a, b) < 16 * std::min(a, b)) return false;
            }
            for (const auto& [term, coefficient] : form.terms) {
                const Op* op = strides.definitions.of(term);
                if (op != nullptr && op->code != Opcode::multiply &&
                    !sources_of({term}).is_invariant())
                    return false;
            }
        }
        // With a step of two, `k` and `k + 1` take different halves of the array.
        std::vector<std::int64_t> phases;
        for (const Value index : address.indices) {
            const analysis::Linear& form = strides.form(index);
            const std::int64_t step =
                form.terms.contains(operand.counter) ? form.terms.at(operand.counter) : 1;
            phases.push_back((form.constant % step + step) % step);
        }
        return fields.emplace(load.memory, address.offset, operand.axis, phases).second;
    }

    void announce(const Op& load) {
        const std::string& name = symbols.memory(load.memory).name;
        context.notes.add(load.where, Note::packed, name);
    }

    const Symbols& symbols;
    const Schedule& schedule;
    Context& context;
    analysis::Strides strides;
    std::set<MemoryId> written;
    std::set<std::tuple<MemoryId, Value, int, std::vector<std::int64_t>>> fields;
};

} // namespace

std::vector<Operand> find_operands(const Symbols& symbols, const Launch& launch,
                                   const Schedule& schedule, Context& context) {
    Finder finder(symbols, launch, schedule, context);
    finder.visit(launch.fast->body, nullptr, 0);
    return finder.operands;
}

} // namespace bacon::passes
