//     for (k ...) if (a[k] > a[best]) best = k;
// becomes
//     top = a[best]; for (k ...) if (a[k] > top) { top = a[k]; best = k; }
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Replaces one load by a parameter of the loop, if it can, and gives the code for its first value.
std::optional<Region> carry_a_load(Builder& b, Op& loop, const std::set<MemoryId>& written) {
    const auto counting = analysis::counted(b.symbols, loop);
    if (!counting) return std::nullopt;
    Region& body = loop.regions.front();
    const Definitions definitions(body);
    for (int i = 0; i < std::ssize(body.parameters); ++i) {
        const Op* choice = analysis::bookmark_choice(loop, *counting, i);
        if (choice == nullptr) continue;
        const Value place = body.parameters[i];
        const auto load = std::ranges::find_if(body.ops, [&](const Op& op) {
            if (op.code != Opcode::load || !op.in_bounds || written.contains(op.memory))
                return false;
            const analysis::Sources sources =
                analysis::sources_of(b.symbols, definitions, op.operands);
            const auto is_used = [&](Value parameter) {
                return sources.outside.contains(parameter);
            };
            return sources.opaque.empty() && is_used(place) &&
                   std::ranges::count_if(body.parameters, is_used) == 1;
        });
        if (load == body.ops.end()) continue;
        b.where = load->where;
        const Value held = load->result();
        const auto load_at = [&](Value index) {
            Substitution known{{place, index}};
            return analysis::reload(b, definitions, held, known, {});
        };
        Region before = b.region([&] { loop.operands.push_back(load_at(loop.operands[i])); });
        const Region ending = b.region([&] {
            Values operands = choice->operands;
            std::ranges::replace(operands, counting->counter, load_at(counting->counter));
            std::ranges::replace(operands, place, held);
            body.ops.back().operands.push_back(b.apply(Opcode::select, operands));
        });
        body.parameters.push_back(held);
        body.ops.erase(load);
        body.ops.insert(body.ops.end() - 1, ending.ops.begin(), ending.ops.end());
        return before;
    }
    return std::nullopt;
}

bool carry_loads_in(Builder& b, Region& region, const std::set<MemoryId>& written) {
    bool changed = false;
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) changed |= carry_loads_in(b, inner, written);
        while (const auto before = carry_a_load(b, *op, written)) {
            op = region.ops.insert(op, before->ops.begin(), before->ops.end()) +
                 std::ssize(before->ops);
            changed = true;
        }
    }
    return changed;
}

} // namespace

bool carry_loads(Symbols& symbols, Function& fast) {
    Builder builder(symbols);
    return carry_loads_in(builder, fast.body, written_memories(symbols, fast.body));
}

} // namespace bacon::passes
