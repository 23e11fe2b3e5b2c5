#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/launch.hh"

#include <bit>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

class Finder {
  public:
    Finder(Kernel& kernel, Plan& plan, Context& context)
        : kernel(kernel), plan(plan), context(context), strides(kernel, *plan.fast),
          written(written_memories(*plan.fast)), host(kernel) {}

    void visit(const Region& region, const Op* innermost) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::load && innermost != nullptr) consider(op, *innermost);
            for (const Region& inner : op.regions)
                visit(inner, op.code == Opcode::loop ? &op : innermost);
        }
    }

  private:
    void consider(const Op& load, const Op& owner) {
        const auto loop = analysis::counted(kernel, owner);
        if (!load.proved || written.contains(load.memory) ||
            kernel.type(load.result()).is_vector() || kernel.type(load.result()).is_bool() ||
            !loop || loop->step != 1 || !sources_of({loop->first, loop->limit}).is_invariant()) {
            return;
        }
        const Schedule& schedule = plan.schedule;
        const Axes tiled = only(schedule.lane_axis) | only(*schedule.row_axis);
        const analysis::Sources sources = sources_of(load.operands);
        if (!std::has_single_bit(sources.axes & tiled) || sources.opaque != std::set{loop->counter})
            return;
        Operand operand{.value = load.result(),
                        .loop = owner.label,
                        .axis = std::countr_zero(sources.axes & tiled),
                        .counter = loop->counter};
        if ((sources.axes & ~tiled) != 0)
            operand.batch_axis = std::countr_zero(sources.axes & ~tiled);
        if (!copies_each_element_once(load, operand)) return;
        extend(host, plan.before, [&] {
            const auto on_host = [&](Value value) {
                Substitution known;
                return host.convert(analysis::recompute(host, strides.definitions, value, known),
                                    Scalar::i32);
            };
            const bool includes_limit = loop->test == analysis::CountedLoop::Test::up_to;
            operand.first = on_host(loop->first);
            operand.trips =
                host.maximum(host.add(host.subtract(on_host(loop->limit), operand.first),
                                      host.integer(includes_limit ? 1 : 0)),
                             host.integer(0));
        });
        const auto& along_row = strides.form(address_of(load).indices.back()).terms;
        operand.runs_along_loop =
            along_row.contains(operand.counter) && along_row.at(operand.counter) == 1;
        operand.is_packed = context.allows("pack") &&
                            (operand.axis == schedule.lane_axis || !operand.runs_along_loop);
        if (operand.is_packed) announce(load);
        plan.operands.push_back(operand);
    }

    [[nodiscard]] analysis::Sources sources_of(const Values& values) const {
        return analysis::sources_of(kernel, strides.definitions, values);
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
        return fields.emplace(load.memory, address.offset, operand.axis).second;
    }

    void announce(const Op& load) {
        std::erase_if(context.notes, [&](const Note& note) {
            return note.where.line == load.where.line &&
                   note.text.starts_with("'" + kernel.memory(load.memory).name + "' is read");
        });
        context.note(load.where, "pack",
                     "'" + kernel.memory(load.memory).name +
                         "' is first copied into panels as wide as the tile");
    }

    Kernel& kernel;
    Plan& plan;
    Context& context;
    analysis::Strides strides;
    std::set<MemoryId> written;
    std::set<std::tuple<MemoryId, Value, int>> fields;
    Builder host;
};

} // namespace

void find_operands(Kernel& kernel, Plan& plan, Context& context) {
    if (plan.schedule.row_axis) Finder(kernel, plan, context).visit(*plan.fast, nullptr);
}

} // namespace bacon::passes
