#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "messages/diagnostics.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Says what a host value is computed from.
class Origins {
  public:
    Origins(const Symbols& symbols, const Launch& launch, const Host& host)
        : symbols(symbols), definitions(host.function.body) {
        definitions.add(launch.general.body);
    }

    /// Whether only constants and `const` parameters go into it, and perhaps arguments' extents.
    [[nodiscard]] bool is_fixed(Value value, bool extents_count) const {
        const analysis::Sources sources = analysis::sources_of(symbols, definitions, {value});
        return sources.axes == 0 && sources.outside.empty() &&
               std::ranges::all_of(sources.opaque, [&](Value source) {
                   const Op* op = definitions.of(source);
                   if (op == nullptr) return false;
                   if (op->code == Opcode::extent) return extents_count;
                   return op->code == Opcode::load && symbols.memory(op->memory).is_const &&
                          symbols.memory(op->memory).space == Space::argument;
               });
    }

  private:
    const Symbols& symbols;
    Definitions definitions;
};

} // namespace

Values specialise(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    const Origins origins(symbols, launch, host);
    const Definitions inside(launch.general.body);
    Builder builder(symbols);
    Substitution on_host;
    Substitution extents;
    std::set<Value> fixed;
    walk(launch.general.body, [&](Op& op) {
        if (const auto loop = analysis::counted(symbols, op)) {
            for (const Value value :
                 analysis::sources_of(symbols, inside, {loop->first, loop->limit}).outside) {
                if (symbols.type(value).is_integer() && origins.is_fixed(value, false)) {
                    fixed.insert(value);
                }
            }
        }
        if (op.code != Opcode::declare || op.operands.empty()) return;
        builder.where = op.where;
        for (Value& extent : op.operands) {
            if (symbols.constant(extent)) continue;
            const bool is_known = launch.is_one_of_many &&
                                  analysis::sources_of(symbols, inside, {extent}).is_invariant();
            if (!is_known && !origins.is_fixed(extent, true)) {
                context.diagnostics.report(op.where, Message::array_size_varies,
                                           symbols.memory(op.memory).name);
                return;
            }
            builder.extend(host.before, [&] {
                const Value given = extent;
                extent = extents[given] = analysis::recompute(builder, inside, given, on_host);
            });
            fixed.insert(extent);
        }
        host.before.push_back({.code = Opcode::runtime,
                               .operands = op.operands,
                               .memory = op.memory,
                               .attribute = Call::call_check_extents,
                               .where = op.where});
    });
    // The device might round an extent otherwise, and then check indices against too large a one.
    substitute(launch.general.body, extents);
    if (!launch.group.empty()) {
        builder.extend(host.before, [&] {
            launch.members = builder.multiply(builder.multiply(launch.group[0], launch.group[1]),
                                              launch.group[2]);
        });
        fixed.insert({launch.group[0], launch.group[1], launch.group[2], launch.members});
    }
    std::erase_if(fixed, [&](Value value) { return symbols.constant(value).has_value(); });
    return {fixed.begin(), fixed.end()};
}

} // namespace bacon::passes
