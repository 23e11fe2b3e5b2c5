#include "ir/walk.hh"
#include "messages/diagnostics.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

void check_outer_variables(const Symbols& symbols, const Function& host, Diagnostics& diagnostics) {
    walk(host.body, [&](const Op& step) {
        if (!step.has(Origin::step)) return;
        const std::set<MemoryId> own = declared_memories(step);
        walk(step, [&](const Op& op) {
            if ((op.code != Opcode::store && op.code != Opcode::atomic) || !op.memory) return;
            const Memory& memory = symbols.memory(op.memory);
            if (memory.space == Space::variable && !own.contains(op.memory))
                diagnostics.report(op.where, Message::step_changes_variable, memory.name);
        });
    });
}

} // namespace bacon::passes
