#include "ir/builder.hh"
#include "ir/walk.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void mark_lifetimes_in(Builder& builder, Region& region) {
    const Symbols& symbols = builder.symbols;
    std::map<MemoryId, const Op*> last_uses;
    for (const Op& op : region.ops) {
        if (op.code == Opcode::declare) {
            const Space space = symbols.memory(op.memory).space;
            if (space == Space::global || space == Space::list) last_uses[op.memory] = &op;
        }
        for (const MemoryId memory : used_memories(symbols, op))
            if (last_uses.contains(memory)) last_uses[memory] = &op;
    }
    region.ops = builder
                     .region([&] {
                         for (Op& op : region.ops) {
                             builder.where = op.where;
                             const auto release = [&] {
                                 for (const auto& [memory, last] : last_uses)
                                     if (last == &op) builder.call(Call::array_release, memory);
                             };
                             if (op.code == Opcode::launch) {
                                 // The launch still has them, and knows that nothing else will.
                                 release();
                                 const Call end = op.has(Origin::part) ? Call::call_end_part
                                                                       : Call::call_end_step;
                                 builder.append(std::move(op));
                                 builder.call(end, Values{});
                                 continue;
                             }
                             for (Region& inner : op.regions) mark_lifetimes_in(builder, inner);
                             builder.append(std::move(op));
                             release();
                         }
                     })
                     .ops;
}

} // namespace

void mark_lifetimes(Symbols& symbols, Function& host) {
    Builder builder(symbols);
    mark_lifetimes_in(builder, host.body);
}

} // namespace bacon::passes
