#include "passes/prove/fast_box.hh"

namespace bacon::passes {

using namespace ir;

FastBox::FastBox(Symbols& symbols, const Launch& launch, Host& host)
    : bounds(symbols, launch.fast->body,
             {launch.sizes.begin(), launch.sizes.begin() + launch.rank}),
      host(host), builder(symbols) {
    builder.where = launch.where;
}

bool FastBox::require(const std::optional<analysis::Conditions>& conditions) {
    if (!conditions) return false;
    builder.extend(host.before, [&] {
        for (const analysis::Affine& fact : conditions->facts) {
            if (required.facts.contains(fact)) continue;
            Values parts;
            for (const Value part : fact)
                parts.push_back(bounds.formulas.write(builder, part, written));
            builder.call(Call::grid_require, parts);
        }
    });
    required.add(*conditions);
    return true;
}

} // namespace bacon::passes
