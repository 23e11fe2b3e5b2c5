#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

Outlined take_body(Symbols& symbols, Function& function, Op& op) {
    Launch launch{.number = static_cast<int>(op.number),
                  .where = op.where,
                  .rank = op.rank,
                  .sizes = {op.operands.begin(), op.operands.begin() + 3},
                  .general = {std::move(op.regions.front()), op.label}};
    op.regions.clear();
    Host host{function};
    Builder builder(symbols);
    builder.where = launch.where;
    Values group(op.operands.begin() + 3, op.operands.end());
    builder.extend(host.before, [&] {
        builder.call(Call::grid_open, launch.sizes);
        if (!group.empty()) builder.call(Call::grid_group, group);
    });
    group.resize(3, builder.integer(1));
    if (uses_groups(symbols, launch.general.body)) launch.group = group;
    return {std::move(launch), std::move(host)};
}

void surround_in(Region& region, const Launch& launch, const Host& host, const Values& operands) {
    for (Op& op : region.ops) {
        for (Region& inner : op.regions) surround_in(inner, launch, host, operands);
    }
    auto marker = std::ranges::find_if(region.ops, [&](const Op& op) { return launch.is_at(op); });
    if (marker == region.ops.end()) return;
    marker->operands = operands;
    marker = region.ops.insert(marker + 1, host.after.begin(), host.after.end()) - 1;
    region.ops.insert(marker, host.before.begin(), host.before.end());
}

} // namespace

std::vector<Outlined> outline(Symbols& symbols, Function& host) {
    std::vector<Outlined> launches;
    for (Op* op : launches_of(host)) {
        op->number = std::ssize(launches);
        launches.push_back(take_body(symbols, host, *op));
    }
    return launches;
}

void surround(const Launch& launch, const Host& host, const Values& operands) {
    surround_in(host.function.body, launch, host, operands);
}

} // namespace bacon::passes
