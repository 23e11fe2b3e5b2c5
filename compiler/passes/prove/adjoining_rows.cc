// In `b[$row, $col] = f(a[$row + 1, $col])`, the instance after a row's last uses the next element
// of each array, if all rows are as long as the range's. Lanes then need not stop at a row's end.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

void find_adjoining_rows(const Symbols& symbols, Launch& launch) {
    const Region& body = launch.fast->body;
    if (launch.rank < 2 || launch.row_length || !launch.versions.empty() ||
        contains(body, Opcode::declare))
        return;
    const analysis::Strides strides(symbols, body);
    const auto ignores_place = [&](const Values& values) {
        return (analysis::sources_of(symbols, strides.definitions, values).axes &
                (analysis::only(0) | analysis::only(1))) == 0;
    };
    std::set<Value> extents;
    const auto stands_in_the_way = [&](const Op& op) {
        if (is_pure(op) || ignores_place(op.operands)) return false;
        if (!op.in_bounds || op.rank < 2) return true;
        const analysis::Linear& row = strides.form(op.operands[op.rank - 1]);
        Values others = op.operands;
        others.erase(others.begin() + op.rank - 1, others.begin() + op.rank + 1);
        for (const auto& [term, factor] : row.terms) others.push_back(term);
        extents.insert(address_of(op).extents.back());
        return strides.form(op.operands[op.rank]) != analysis::Linear{.axes = {1, 0, 0}} ||
               row.axes[0] != 0 || row.axes[1] != 1 || !ignores_place(others);
    };
    const auto length = symbols.integer(launch.sizes[0]);
    const auto differs = [&](Value extent) {
        return length && symbols.integer(extent).value_or(*length) != length;
    };
    if (count_ops(body, stands_in_the_way) == 0 && std::ranges::none_of(extents, differs))
        launch.row_extents = extents;
}

} // namespace bacon::passes
