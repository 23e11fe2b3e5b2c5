// A table that is indexed by a byte, or by a few bits, mostly has just one entry for each value.
#include "analysis/ranges.hh"
#include "analysis/slice.hh"
#include "analysis/tables.hh"
#include "passes/launch/alternatives.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_body_with_tables = 600;

} // namespace

std::optional<Alternative> assume_whole_tables(Symbols& symbols, Launch& launch, Notes& notes) {
    Region& body = launch.general.body;
    if (!launch.group.empty() || size_of(body) > largest_body_with_tables ||
        contains(body, Opcode::print))
        return std::nullopt;

    const Definitions definitions(body);
    const auto range_of = [&](Value index) {
        return analysis::range_within(symbols, definitions, index,
                                      {0, analysis::most_table_entries - 1});
    };
    std::map<Value, std::pair<std::int64_t, const Op*>> entries; // By the extent.
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::load || op.rank == 0 ||
            symbols.memory(op.memory).space != Space::global)
            return;
        const Value index = op.operands[op.rank];
        const Value extent = op.operands[2 * op.rank];
        const auto range = range_of(index);
        if (!range || range->high < analysis::longest_short_axis || symbols.constant(extent) ||
            definitions.has(extent) ||
            analysis::sources_of(symbols, definitions, {index}).opaque.empty())
            return;
        if (entries[extent].first <= range->high) entries[extent] = {range->high + 1, &op};
    });
    if (entries.empty()) return std::nullopt;

    Alternative other = copy_of(symbols, launch);
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        other.is_better = b.boolean(false);
        for (const auto& [extent, table] : entries) {
            launch.known[extent] = b.integer(table.first, b.type(extent));
            other.is_better =
                b.either(other.is_better, b.invert(b.equal(extent, launch.known[extent])));
            notes.add(table.second->where, Note::whole_table,
                      symbols.memory(table.second->memory).name, std::to_string(table.first));
        }
    });
    Substitution settled = launch.known;
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::in_range || !entries.contains(op.operands[1])) return;
        const auto range = range_of(op.operands[0]);
        if (range && range->high < entries.at(op.operands[1]).first)
            settled[op.result()] = b.boolean(true);
    });
    use_known_values(symbols, launch.general, settled, false);
    return other;
}

} // namespace bacon::passes
