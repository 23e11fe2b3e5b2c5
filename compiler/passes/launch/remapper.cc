#include "passes/launch/remapper.hh"

#include "analysis/bounds.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

std::vector<int> axes_without(const Launch& launch, int axis) {
    std::vector<int> others;
    for (int other = 0; other < launch.rank; ++other) {
        if (other != axis) others.push_back(other);
    }
    return others;
}

void keep_axes(Symbols& symbols, Launch& launch, const std::vector<int>& kept) {
    Values sizes(3, Builder(symbols).integer(1));
    for (std::size_t i = 0; i < kept.size(); ++i) sizes[i] = launch.sizes[kept[i]];
    launch.sizes = sizes;
    launch.rank = std::max(static_cast<int>(kept.size()), 1);
}

std::optional<Alternative> without_checks(Symbols& symbols, const Launch& launch) {
    Alternative other = copy_of(symbols, launch);
    Function& body = other.launch.general;
    analysis::Bounds bounds(symbols, body.body,
                            {launch.sizes.begin(), launch.sizes.begin() + launch.rank});
    Builder b(symbols);
    b.where = launch.where;
    analysis::Conditions needed;
    Substitution settled;
    bounds.for_each_op([&](const Op& op) {
        if (const auto check = bounds.for_passing(op)) {
            needed.add(check->given);
            settled[check->condition] = b.boolean(check->truth);
        }
    });
    b.extend(other.choice, [&] {
        Substitution written;
        other.is_better = b.boolean(true);
        for (const analysis::Affine& fact : needed.facts) {
            const Value least =
                bounds.formulas.write(b, bounds.formulas.extremum(fact, Opcode::minimum), written);
            other.is_better = b.both(other.is_better, b.less(b.integer(-1, Scalar::i64), least));
        }
    });
    substitute(body.body, settled);
    fold(symbols, body);
    hoist(symbols, body);
    return contains(body.body, Opcode::fault) ? std::nullopt : std::optional(other);
}

} // namespace bacon::passes
