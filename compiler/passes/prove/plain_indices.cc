// An image clamps every index. One that only counts through it, or names a channel, is hardly ever
// outside.
#include "analysis/pictures.hh"
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

bool unclamp_plain_indices(Symbols& symbols, Launch& launch, Host& host) {
    Region& body = launch.fast->body;
    Definitions definitions(body);
    definitions.add(host.function.body);
    std::set<Value> counters;
    std::map<const Value*, Value> changes;
    FastBox box(symbols, launch, host);
    box.bounds.for_each_op([&](const Op& op) {
        if (const auto loop = analysis::counted(symbols, op);
            loop && symbols.integer(loop->step > 0 ? loop->first : loop->limit) >= 0)
            counters.insert(loop->counter);
        for (int i = 1; op.code == Opcode::load && i <= op.rank; ++i) {
            const Value extent = op.operands[op.rank + i];
            const Value index = analysis::unclamped(symbols, definitions, op.operands[i], extent);
            const bool is_channel = i == 3 && symbols.integer(index) >= 0 &&
                                    symbols.integer(index) < analysis::longest_short_axis;
            const bool is_plain = is_channel || counters.contains(index) ||
                                  definitions.of(index, Opcode::axis) != nullptr;
            if (index != op.operands[i] && is_plain &&
                box.require(box.bounds.for_between(box.bounds.interval(index), extent)))
                changes[&op.operands[i]] = index;
        }
    });
    walk(body, [&](Op& op) {
        for (Value& operand : op.operands) {
            if (changes.contains(&operand)) operand = changes.at(&operand);
        }
    });
    return !changes.empty();
}

} // namespace bacon::passes
