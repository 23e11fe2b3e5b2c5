#include "ir/builder.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

void set_atomics_aside(Symbols& symbols, Launch& launch, Host& host) {
    Function& fast = *launch.fast;
    if (size_of(fast.body) > largest_versioned_body || contains(fast.body, Opcode::declare)) return;
    const Definitions definitions(fast.body);
    Builder builder(symbols);
    builder.where = launch.where;
    Substitution choices;
    Value uses_any = builder.boolean(false);
    builder.extend(host.before, [&] {
        walk(fast.body, [&](const Op& op) {
            if (op.code == Opcode::branch && !definitions.has(op.operands.front()) &&
                contains(op.regions[0], Opcode::atomic) &&
                contains(op.regions[1], Opcode::reduce) &&
                choices.emplace(op.operands.front(), builder.boolean(false)).second)
                uses_any = builder.either(uses_any, op.operands.front());
        });
    });
    if (choices.empty()) return;
    launch.versions.push_back({uses_any, fast});
    substitute(fast.body, choices);
    fold(symbols, fast);
}

} // namespace bacon::passes
