// `for (i = $col; ...; i += n) a[i]` becomes `for (j = 0; ...; j += n) a[$col + j]`, in which lanes
// are seen to be neighbours.
#include "analysis/dependence.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool share_counters_in(Symbols& symbols, Region& region, const analysis::Dependence& dependence,
                       const Definitions& definitions) {
    bool changed = false;
    for (Op& op : region.ops) {
        if (op.code == Opcode::per_lane) continue;
        for (int i = 0; op.code == Opcode::loop && i < std::ssize(op.operands); ++i) {
            const Value step = analysis::step_of(symbols, op, i);
            const Value first = op.operands[i];
            if (!step || dependence.of(step) != 0 || dependence.of(first) == 0 ||
                std::ranges::any_of(analysis::sources_of(symbols, definitions, {first}).opaque,
                                    [&](Value source) { return dependence.of(source) != 0; }))
                continue;
            Region& body = op.regions.front();
            const Type type = symbols.type(first);
            const Value own = std::exchange(body.parameters[i], symbols.new_value(type));
            const Value next = body.ops.back().operands[i] = symbols.new_value(type);
            op.operands[i] = symbols.value_of(Constant::of_integer(type, 0));
            const Value shared = body.parameters[i];
            body.ops.insert(body.ops.begin(), {{.code = Opcode::add,
                                                .operands = {first, shared},
                                                .results = {own},
                                                .where = op.where},
                                               {.code = Opcode::add,
                                                .operands = {shared, step},
                                                .results = {next},
                                                .where = op.where}});
            changed = true;
        }
        for (Region& inner : op.regions)
            changed |= share_counters_in(symbols, inner, dependence, definitions);
    }
    return changed;
}

} // namespace

bool share_counters(Symbols& symbols, Function& function) {
    if (!contains(function.body, Opcode::loop)) return false;
    const Region before = function.body;
    return share_counters_in(symbols, function.body, analysis::Dependence(symbols, before),
                             Definitions(before));
}

} // namespace bacon::passes
