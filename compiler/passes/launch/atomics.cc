#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

bool has_global_atomics(const Symbols& symbols, const Launch& launch, Context& context) {
    bool found = false;
    walk(launch.general.body, [&](const Op& op) {
        if (op.code != Opcode::atomic || symbols.memory(op.memory).space != Space::global) return;
        found = true;
        context.notes.add(op.where, Note::atomic_on_one_rank);
    });
    return found;
}

} // namespace bacon::passes
