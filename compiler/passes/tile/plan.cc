#include "passes/tile/plan.hh"

#include "analysis/loops.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

std::vector<Buffer> buffers_of(const Plan& plan, const std::vector<Variant>& variants) {
    std::set<MemoryId> used;
    for (const Variant& variant : variants) {
        walk(variant.work_item.body, [&](const Op& op) {
            if (!op.memory) return;
            const Space space = variant.symbols.memory(op.memory).space;
            if (space != Space::global && space != Space::list) return;
            for (const MemoryId array : memories_behind(variant.symbols, op.memory))
                used.insert(array);
        });
    }
    std::set<MemoryId> read;
    std::set<MemoryId> written;
    walk(plan.launch.general.body, [&](const Op& op) {
        if (!op.memory) return;
        for (const MemoryId array : memories_behind(variants.front().symbols, op.memory)) {
            if (op.code != Opcode::store) read.insert(array);
            if (is_write(op)) written.insert(array);
        }
    });
    std::vector<Buffer> buffers;
    buffers.reserve(used.size());
    for (const MemoryId memory : used) {
        buffers.push_back(
            {memory, read.contains(memory), written.contains(memory),
             std::ranges::count(plan.grid.operands, memory, &SizedOperand::panels) > 0});
    }
    return buffers;
}

bool has_loop_of_unknown_length(const Symbols& symbols, const Function& function) {
    return count_ops(function.body, [&](const Op& op) {
               if (op.code != Opcode::loop) return false;
               const auto loop = analysis::counted(symbols, op);
               return !loop || !analysis::trip_count(symbols, *loop);
           }) > 0;
}

} // namespace

Work Plan::work_of(int variant) const {
    if (!launch.group.empty()) return variant == simt ? Work::instance_in_group : Work::whole_group;
    if (variant == simt && schedule.group != Tile{1, 1, 1}) return Work::tile_in_group;
    if (variant != simt) return Work::block;
    return reductions.empty() ? Work::instance : Work::strided;
}

Tiling Plan::tiling_of(const Symbols& symbols, int variant) const {
    Tiling tiling{.work = work_of(variant),
                  .tile = schedule.runs_abreast ? Tile{1, 1, 1} : schedule.tiles[variant],
                  .group = variant == simt ? schedule.group : Tile{1, 1, 1},
                  .largest_block = schedule.largest_block,
                  .inner_axis = schedule.strip > 0 ? schedule.lane_axis : schedule.inner_axis,
                  .least_block = schedule.swept_loop
                                     ? tiles_in_a_run * schedule.tiles[variant][schedule.lane_axis]
                                     : 0,
                  .instance_cost = schedule.instance_cost,
                  .shifts_last_tile = schedule.edge != Schedule::Edge::general,
                  .packs = schedule.packs(variant),
                  .needs_one_rank = launch.needs_one_rank,
                  .cost_is_guess = has_loop_of_unknown_length(symbols, launch.fast_or_general()),
                  .masks_small_box = schedule.masked_tiles[variant].has_value(),
                  .lane_axis = schedule.lane_axis,
                  .keeps_its_cut = launch.keeps_its_cut};
    for (int axis = 0; axis < 3; ++axis) {
        tiling.tile[axis] *= tiling.group[axis];
        tiling.dimensions[axis] = schedule.dimension_of(axis, variant);
    }
    tiling.tile[1] *= schedule.rows_in_a_vector(schedule.lanes_of(variant));
    for (std::size_t i = 0; i < reductions.size(); ++i)
        if (!reductions[i].totals.empty()) tiling.totals |= 1U << i;
    return tiling;
}

CompiledLaunch finish_launch(const Plan& plan, std::vector<Variant> variants,
                             std::map<int, Variant> long_variants, const Values& specialised,
                             const Host& host) {
    std::set<Value> arguments;
    for (const auto& [lanes, variant] : long_variants)
        arguments.merge(free_values(variant.symbols, variant.work_item.body));
    for (const Variant& variant : variants)
        arguments.merge(free_values(variant.symbols, variant.work_item.body));
    arguments.erase(plan.grid.is_packing);
    for (const Value fixed : specialised) arguments.erase(fixed);
    Values scalars = specialised;
    scalars.insert(scalars.end(), arguments.begin(), arguments.end());
    insert_host_code(plan.launch, host, scalars);

    std::vector<Buffer> buffers = buffers_of(plan, variants);
    return {.rank = plan.launch.written_rank,
            .variants = std::move(variants),
            .long_variants = std::move(long_variants),
            .specialised = specialised,
            .buffers = std::move(buffers),
            .arguments = {arguments.begin(), arguments.end()},
            .is_packing = plan.grid.is_packing,
            .has_groups = !plan.launch.group.empty(),
            .has_narrow_lanes = plan.schedule.has_narrow_lanes,
            .is_step = plan.launch.is_one_of_many};
}

} // namespace bacon::passes
