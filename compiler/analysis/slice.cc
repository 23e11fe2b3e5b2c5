#include "analysis/slice.hh"

#include <unordered_set>

namespace bacon::analysis {

using namespace ir;

namespace {

bool is_axis(const Op& op) { return op.code == Opcode::axis || op.code == Opcode::lane; }

bool is_portable(const Symbols& symbols, const Op& op) {
    using enum Builtin;
    static const std::set exact{ceil, fabs, floor, rint, round, trunc};
    if (symbols.type(op.result()).is_vector()) return false;
    if (op.code == Opcode::builtin) return exact.contains(op.get<Builtin>());
    if (op.code == Opcode::divide) return !symbols.type(op.result()).is_float();
    return kind_of(op.code) == OpKind::arithmetic && op.code != Opcode::multiply_add;
}

} // namespace

Sources sources_of(const Symbols& symbols, const Definitions& definitions, const Values& values) {
    Sources sources;
    std::unordered_set<Value> seen;
    for (Values pending = values; !pending.empty();) {
        const Value value = pending.back();
        pending.pop_back();
        if (symbols.constant(value) || !seen.insert(value).second) continue;
        const Op* op = definitions.of(value);
        if (!definitions.has(value)) {
            sources.outside.insert(value);
        } else if (op == nullptr || !is_pure(*op) || op->code == Opcode::extent) {
            sources.opaque.insert(value);
        } else if (is_axis(*op)) {
            sources.axes |= 1U << op->number;
        } else {
            sources.is_portable = sources.is_portable && is_portable(symbols, *op);
            pending.insert(pending.end(), op->operands.begin(), op->operands.end());
        }
    }
    return sources;
}

Value before_cast(const Symbols& symbols, const Definitions& definitions, Value value) {
    const Op* cast = definitions.of(value, Opcode::convert);
    const Type type = symbols.type(value);
    const bool suits = cast != nullptr && type.is_integer() && type.scalar_bytes() >= 4 &&
                       symbols.type(cast->operands.front()) == Scalar::i32;
    return suits ? cast->operands.front() : value;
}

Value recompute(Builder& builder, const Definitions& definitions, Value value, Substitution& known,
                const std::function<Value(int)>& axis) {
    if (const auto found = known.find(value); found != known.end()) return found->second;
    const Op* op = definitions.of(value);
    if (op == nullptr || !is_pure(*op)) return value;
    if (axis && is_axis(*op)) return known[value] = axis(static_cast<int>(op->number));
    return reload(builder, definitions, value, known, axis);
}

Value reload(Builder& builder, const Definitions& definitions, Value loaded, Substitution& known,
             const std::function<Value(int)>& axis) {
    Op copy = *definitions.of(loaded);
    copy.results.clear();
    for (Value& operand : copy.operands) {
        operand = recompute(builder, definitions, operand, known, axis);
    }
    return known[loaded] = builder.emit(std::move(copy), builder.type(loaded));
}

} // namespace bacon::analysis
