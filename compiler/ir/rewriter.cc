#include "ir/rewriter.hh"

namespace bacon::ir {

void Rewriter::keep(Op op) {
    for (Region& inner : op.regions) inner = rewritten(std::move(inner));
    append(std::move(op));
}

Region Rewriter::rewritten(Region old) {
    const Location outer = where;
    Region fresh = region([&] { splice(std::move(old.ops)); });
    fresh.parameters = std::move(old.parameters);
    where = outer;
    return fresh;
}

void Rewriter::splice(std::vector<Op> ops) {
    for (Op& op : ops) {
        if (terminated()) break;
        for_each_use(op, [&](Value& use) { use = current(use); });
        where = op.where;
        visit(std::move(op));
    }
}

void Rewriter::replace(Value old, Value replacement) {
    if (old == replacement) return;
    if (old.index >= std::ssize(replacements)) replacements.resize(symbols.value_count());
    replacements[old.index] = replacement;
    if (auto name = symbols.names.extract(old); name && !symbols.constant(replacement)) {
        symbols.names.emplace(replacement, std::move(name.mapped()));
    }
}

void Rewriter::replace(const Values& old, const Values& replacements) {
    for (std::size_t i = 0; i < old.size(); ++i) replace(old[i], replacements[i]);
}

Value Rewriter::current(Value value) const {
    while (value.index < std::ssize(replacements) && replacements[value.index]) {
        value = replacements[value.index];
    }
    return value;
}

void Rewriter::update_uses(Op& op) const {
    for (Region& inner : op.regions) {
        walk(inner,
             [&](Op& nested) { for_each_use(nested, [&](Value& use) { use = current(use); }); });
    }
}

Values inline_region(Builder& builder, const Region& region, Label label, const Values& arguments) {
    Substitution substitution;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        substitution[region.parameters[i]] = arguments[i];
    }
    Op block{.code = Opcode::block, .regions = {{.ops = region.ops}}, .label = label};
    block = clone(builder.symbols, std::move(block), substitution);
    walk(block, [&](const Op& op) {
        if (!exits_to(op, block.label) || !block.results.empty()) return;
        for (const Value operand : op.operands) {
            block.results.push_back(builder.symbols.new_value(builder.type(operand)));
        }
    });
    Values results = block.results;
    builder.append(std::move(block));
    return results;
}

} // namespace bacon::ir
