#include "messages/diagnostics.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

Outlined take_body(Symbols& symbols, Function& function, Op& op) {
    Launch launch{.number = static_cast<int>(op.number),
                  .origin = op.attribute,
                  .where = op.where,
                  .rank = op.rank,
                  .written_rank = op.rank,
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

/// Fills in the `new_arrays` of each launch, in order. `untouched` has the region of each.
void find_new_arrays(const Symbols& symbols, const Region& region,
                     std::map<MemoryId, const Region*>& untouched,
                     std::vector<std::map<MemoryId, bool>>& found) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::launch) {
            std::map<MemoryId, bool>& own = found.emplace_back();
            for (const MemoryId array : used_memories(symbols, op))
                if (const auto entry = untouched.extract(array))
                    own[array] = entry.mapped() == &region;
        } else if (op.code == Opcode::declare) {
            const Memory& memory = symbols.memory(op.memory);
            if (memory.space == Space::global && !memory.is_view && memory.rank > 0)
                untouched[op.memory] = &region;
        } else if (op.code != Opcode::store && op.code != Opcode::set_result &&
                   !op.has(Call::array_release)) {
            untouched.erase(op.memory);
        } else if (op.code == Opcode::set_result && untouched.contains(op.memory)) {
            untouched[op.memory] = nullptr;
        }
        if (op.code == Opcode::launch) continue;
        for (const Region& inner : op.regions) find_new_arrays(symbols, inner, untouched, found);
    }
}

bool is_local(const Symbols& symbols, const Op& op) {
    return op.memory && symbols.memory(op.memory).space == Space::local;
}

void take_local_arrays(const Symbols& symbols, Region& host, Region& taken) {
    std::erase_if(host.ops, [&](const Op& op) {
        if (op.code != Opcode::declare || !is_local(symbols, op)) return false;
        taken.ops.push_back(op);
        return true;
    });
    for (Op& op : host.ops) {
        for (Region& inner : op.regions) take_local_arrays(symbols, inner, taken);
    }
}

/// A group's arrays are made once, before anything else that its instances do.
void declare_used(Region arrays, Region& body) {
    std::erase_if(arrays.ops, [&](const Op& declaration) {
        return count_ops(body, [&](const Op& op) { return op.memory == declaration.memory; }) == 0;
    });
    prepend(body, std::move(arrays));
}

void insert_into(Region& region, const Launch& launch, const Host& host, const Values& operands) {
    for (Op& op : region.ops) {
        for (Region& inner : op.regions) insert_into(inner, launch, host, operands);
    }
    auto marker = std::ranges::find_if(region.ops, [&](const Op& op) { return launch.is_at(op); });
    if (marker == region.ops.end()) return;
    marker->operands = operands;
    marker = region.ops.insert(marker + 1, host.after.begin(), host.after.end()) - 1;
    region.ops.insert(marker, host.before.begin(), host.before.end());
}

} // namespace

std::vector<Outlined> outline(Symbols& symbols, Function& host, Diagnostics& diagnostics) {
    std::map<MemoryId, const Region*> untouched;
    std::vector<std::map<MemoryId, bool>> new_arrays;
    find_new_arrays(symbols, host.body, untouched, new_arrays);
    std::vector<Outlined> launches;
    for (Op* op : launches_of(host)) {
        op->number = -1 - std::ssize(launches);
        launches.push_back(take_body(symbols, host, *op));
        launches.back().launch.new_arrays = new_arrays[launches.size() - 1];
    }
    if (launches.empty()) return launches;
    Region local_arrays;
    take_local_arrays(symbols, host.body, local_arrays);
    for (Outlined& outlined : launches) declare_used(local_arrays, outlined.launch.general.body);
    walk(host.body, [&](const Op& op) {
        if (is_local(symbols, op))
            diagnostics.report(op.where, Message::local_array_in_setup,
                               symbols.memory(op.memory).name);
    });
    return launches;
}

Value rows_adjoin(Builder& builder, const Launch& launch) {
    Value all = builder.boolean(true);
    for (const Value extent : launch.row_extents) {
        if (extent != launch.sizes[0])
            all = builder.both(all, builder.equal(extent, launch.sizes[0]));
    }
    return all;
}

Value count_instances(Builder& builder, const Launch& launch) {
    Value instances = builder.real(1, Scalar::f64);
    for (const Value size : launch.sizes)
        instances = builder.multiply(instances, builder.convert(size, Scalar::f64));
    return instances;
}

Values extents_on_host(Builder& builder, const Function& host, MemoryId id) {
    Values extents;
    const Memory memory = builder.symbols.memory(id);
    for (int i = 0; i < memory.rank && memory.parameter >= 0; ++i) {
        extents.push_back(
            builder.emit({.code = Opcode::extent, .memory = id, .number = i}, Scalar::i32));
    }
    walk(host.body, [&](const Op& op) {
        if (op.code == Opcode::declare && op.memory == id) extents = op.operands;
    });
    return extents;
}

void insert_host_code(const Launch& launch, const Host& host, const Values& operands) {
    insert_into(host.function.body, launch, host, operands);
}

} // namespace bacon::passes
