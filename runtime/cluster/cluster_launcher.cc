#include "cluster/cluster_launcher.hh"

#include "cluster/merger.hh"
#include "cluster/rank_share.hh"
#include "cpu/crew.hh"
#include "cpu/device.hh"
#include "device/limits.hh"
#include "steps/strips.hh"
#include "support/digest.hh"

#include <algorithm>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t most_allotments = 256;
/// From this many additions for an instance, balancing the ranks is worth gathering its arrays.
constexpr std::int64_t cost_worth_gathering = 2000;
/// Messages move on only between the pieces of an interior.
constexpr std::int64_t pieces_of_an_interior = 32;

std::vector<ArrayBuffer*> arrays_in(std::span<const Argument> arguments) {
    std::vector<ArrayBuffer*> arrays;
    for (const Argument& argument : arguments)
        if (ArrayBuffer* array = array_in(argument)) arrays.push_back(array);
    return arrays;
}

/// Blocks that are dealt out in turn balance better than slabs, but need whole arrays.
bool is_better_dealt_out(const Task& task, const Allotment& allotment, bool is_uneven) {
    if (is_uneven && task.last().grid.chosen().instance_cost >= cost_worth_gathering) return true;
    if (std::ranges::any_of(task.arrays, Slabs::is_split)) return false;
    const auto is_kept = [](const Demand& demand) { return !demand.writes.all.is_empty(); };
    const bool has_groups_to_spare =
        volume(task.shape.global) / volume(task.shape.local) >= allotment.division.ranks();
    return is_uneven || std::ranges::none_of(allotment.demands, is_kept) ||
           (allotment.has_idle_ranks && has_groups_to_spare);
}

/// The blocks in the middle of this rank's slab that need nothing of what is on its way.
Span interior_of(const Task& task, Allotment& allotment, const Span& slab,
                 const Delivery& delivery) {
    const Division& division = allotment.division;
    const auto must_wait = [&](std::int64_t first, std::int64_t end) {
        const auto& needs = allotment.needs_of(task, division.part(slab, first, end));
        for (std::size_t i = 0; i < needs.size(); ++i)
            if (delivery.awaits(*task.arrays[i], needs[i])) return true;
        return false;
    };
    const std::int64_t middle = (slab.first_block + slab.end_block) / 2;
    std::int64_t first = slab.first_block;
    std::int64_t end = slab.end_block;
    for (std::int64_t margin = 1; first < middle && must_wait(first, middle); margin *= 2)
        first = std::min(slab.first_block + margin, middle);
    for (std::int64_t margin = 1; middle < end && must_wait(middle, end); margin *= 2)
        end = std::max(slab.end_block - margin, middle);
    return division.part(slab, first, end);
}

} // namespace

ClusterLauncher::ClusterLauncher(Ranks& ranks, CallContext& context, Launcher& local)
    : StageRunner(context), slabs(agreement, context), agreement(ranks, context.info),
      local(local) {
    local.take_shares();
    context.keeper = &slabs;
    agreement.before_throwing = [this] { slabs.salvage(); };
}

void ClusterLauncher::finish() {
    slabs.hand_back();
    agreement.conclude();
}

const ClusterLauncher::Agreed& ClusterLauncher::agree_on_device(Launcher& launcher) {
    const auto [entry, is_new] = agreed.try_emplace(&launcher.current());
    DeviceTraits& combined = entry->second.traits;
    if (is_new) {
        const DeviceTraits mine = launcher.traits();
        const int own_lanes = &context.device() == &cpu_device() ? cpu_device().lanes : 0;
        agreement.meet("device");
        const auto [lanes, is_cpu, threads, narrowest, widest] =
            agreement.least<5>({mine.lanes, mine.is_cpu, thread_count(), own_lanes, -own_lanes});
        const auto units = agreement.gather(mine.compute_units);
        combined = {static_cast<int>(lanes),
                    static_cast<int>(std::reduce(units.begin(), units.end())), is_cpu != 0,
                    agreement.ranks.size};
        combined.steals_work = narrowest > 0;
        entry->second.is_processor = narrowest > 0 && narrowest == -widest;
        fewest_threads = static_cast<int>(threads);
    }
    if (is_new || launcher.current_recipe().lanes != combined.lanes)
        launcher.set_lanes(combined.lanes);
    return entry->second;
}

void ClusterLauncher::run_stage(Launcher& launcher, const Stage& stage) {
    launcher.take_shares();
    launch(launcher, stage.shape, stage.arguments, stage.grid ? &*stage.grid : nullptr,
           stage.footprints);
}

void ClusterLauncher::launch(Launcher& launcher, Shape shape, std::span<const Argument> arguments,
                             const Grid* grid, const std::optional<Footprints>& footprints) {
    const bool is_processor = agree_on_device(launcher).is_processor;
    const bool is_packing = shape.spread == Spread::on_every_rank;
    const bool has_slabs = grid && footprints &&
                           grid->shape(false).spread == Spread::across_ranks &&
                           (!is_packing || grid->launches() == 2);
    agreement.note_value("the range", shape.global);
    const bool may_shrink = !shape.fixed_group && volume(shape.local) > 1;
    launcher.prepare(shape, arguments, has_slabs && is_processor ? agreement.ranks.size : 1);
    if (may_shrink) {
        // Each rank has halved the same group until it fitted, so the smallest divides the range.
        agreement.meet("group");
        for (std::size_t& extent : shape.local)
            extent = agreement.least<1>({static_cast<std::int64_t>(extent)}).front();
    }
    if (!has_slabs) return deal_out(launcher, shape, arguments, false);

    const Task task({arguments, *grid, footprints->accesses},
                    is_packing ? grid->shape(false) : shape, is_packing);
    Allotment& allotment = allotment_for(task);
    if (is_better_dealt_out(task, allotment, footprints->is_uneven) ||
        (allotment.may_conflict && grid->launches() == 2))
        return deal_out(launcher, shape, arguments, false);
    // A GPU clears all of an array sooner than it could be sent a part.
    if (!context.device().shares_memory)
        for (ArrayBuffer* array : task.arrays) static_cast<void>(array->made());
    if (is_packing) {
        // The panels of other ranks' tiles get stale numbers, and are never read.
        slabs.exchange({task.arrays, allotment.demands, true});
        return launcher.run(share_of(shape, 0, 1), arguments, nullptr);
    }
    const Division& division = allotment.division;
    const auto run_once = [&](const Span& span) {
        division.launch(span, arguments, launcher.current().roles,
                        [&](const Launch& part, std::span<const Argument> own) {
                            launcher.run(part, own, nullptr);
                        });
    };
    const auto run = [&](Span span, Delivery* delivery) {
        const std::int64_t piece = (span.blocks() - 1) / pieces_of_an_interior + 1;
        while (delivery && span.blocks() > piece && !delivery->poll()) {
            run_once(division.part(span, span.first_block, span.first_block + piece));
            context.wait();
            span = division.part(span, span.first_block + piece, span.end_block);
        }
        run_once(span);
    };
    if (!run_in_slabs(task, allotment, run)) deal_out(launcher, shape, arguments, true);
}

/// The ranks trade halos as deep as the whole chain needs, and each computes the rows in between
/// for itself.
bool ClusterLauncher::run_chain(const Chain& chain) {
    const auto is_suited = [](const Chain::Link& link) {
        const Stage& stage = *link.stage;
        return stage.footprints && !stage.footprints->is_uneven &&
               stage.shape.spread == Spread::across_ranks;
    };
    const Chain::Link& last = chain.links.front();
    if (chain.links.size() == 1 || !std::ranges::all_of(chain.links, is_suited) ||
        last.axis != axis_to_split(last.extent, agreement.ranks.size))
        return false;
    const Task task(chain);
    Allotment& allotment = allotment_for(task);
    if (allotment.may_conflict) return false;
    const Span& slab = allotment.division.slab(agreement.ranks.rank);
    const bool pays = slab.is_empty() || strips_pay(chain, slab);
    agreement.meet("chain");
    if (agreement.least<1>({pays}).front() == 0) return false;
    return run_in_slabs(task, allotment, [&](const Span& span, Delivery* delivery) {
        if (span.is_empty()) return;
        run_in_strips(context, chain, span, [&] { return delivery && delivery->poll(); });
    });
}

Allotment& ClusterLauncher::allotment_for(const Task& task) {
    std::pair key(std::vector<const Tiling*>(), digest({task.circumstances()}));
    for (const Task::Step& step : task.steps) key.first.push_back(&step.grid.chosen());
    agreement.note("what a step reads and writes", key.second);
    if (allotments.size() == most_allotments && !allotments.contains(key)) allotments.clear();
    return allotments.try_emplace(std::move(key), task, agreement.ranks).first->second;
}

/// If the ranks' writes conflict, this puts back what the launch reads, and fails.
bool ClusterLauncher::run_in_slabs(const Task& task, Allotment& allotment, const RunSpan& run) {
    std::vector<Argument> merged;
    for (const Argument& argument : task.last().arguments) {
        const int number = task.number_of(argument.buffer);
        if (list_in(argument) || (number >= 0 && allotment.demands[number].is_merged))
            merged.push_back(argument);
    }
    slabs.gather(arrays_in(merged));
    Merger merger(agreement, merged);

    const Division& division = allotment.division;
    const Span& slab = division.slab(agreement.ranks.rank);
    const bool may_overlap = !allotment.may_conflict && !task.has_lists();
    slabs.exchange({task.arrays, allotment.demands, true, may_overlap}, [&](Delivery& delivery) {
        // Each cut through a chain has rows computed twice.
        if (!delivery.allows_overlap() || slab.is_empty() || (task.chain && delivery.ends_soon())) {
            delivery.finish();
            for (const Argument& argument : task.last().arguments) {
                const int number = task.number_of(argument.buffer);
                if (allotment.may_conflict && number >= 0 && argument.access != Access::read)
                    merger.save(context, *task.arrays[number],
                                allotment.demands[number].writes.mine);
            }
            return run(slab, nullptr);
        }
        const Span interior = interior_of(task, allotment, slab, delivery);
        if (interior.is_empty()) {
            delivery.finish();
            return run(slab, nullptr);
        }
        run(interior, &delivery);
        delivery.finish();
        run(division.part(slab, slab.first_block, interior.first_block), nullptr);
        run(division.part(slab, interior.end_block, slab.end_block), nullptr);
    });
    return merger.merge();
}

/// Every rank holds all of each array, before and after.
void ClusterLauncher::deal_out(Launcher& launcher, const Shape& shape,
                               std::span<const Argument> arguments, bool has_conflicts) {
    launcher.require_room(arguments);
    slabs.gather(arrays_in(arguments));
    if (shape.spread == Spread::on_every_rank)
        return launcher.run(share_of(shape, 0, 1), arguments, nullptr);
    const Ranks& ranks = agreement.ranks;
    Merger merger(agreement, arguments);
    agreement.meet("launch");
    const auto run_and_merge = [&](const Launch& share) {
        if (share.global[0] != 0) launcher.run(share, arguments, &merger.before);
        return merger.merge();
    };
    if (shape.spread == Spread::across_ranks && !has_conflicts &&
        run_and_merge(share_of(shape, ranks.rank, ranks.size)))
        return;
    Launch alone = share_of(shape, 0, 1);
    if (ranks.rank != 0) alone.global[0] = 0;
    static_cast<void>(run_and_merge(alone)); // One writer cannot conflict.
}

} // namespace Bacon::inline BACON_ABI::detail
