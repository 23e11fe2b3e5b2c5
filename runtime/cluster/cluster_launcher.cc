#include "cluster/cluster_launcher.hh"

#include "cluster/merge.hh"
#include "cluster/rank_share.hh"

#include <algorithm>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {

ClusterLauncher::ClusterLauncher(Ranks& ranks, const KernelInfo& info, Launcher& local)
    : agreement(ranks, info), local(local) {
    local.take_shares();
}

DeviceTraits ClusterLauncher::traits() {
    const auto [entry, is_new] = agreed.try_emplace(&local.current());
    DeviceTraits& combined = entry->second;
    if (is_new) {
        const DeviceTraits mine = local.traits();
        agreement.meet("device");
        const auto lanes = std::ranges::min(agreement.gather(mine.lanes));
        const auto units = agreement.gather(mine.compute_units);
        combined = {static_cast<int>(lanes),
                    static_cast<int>(std::reduce(units.begin(), units.end())),
                    std::ranges::min(agreement.gather(mine.is_cpu)) != 0};
    }
    if (is_new || local.current_recipe().lanes != combined.lanes) local.set_lanes(combined.lanes);
    return combined;
}

void ClusterLauncher::launch(Shape shape, std::span<const Argument> arguments) {
    (void)traits();
    agreement.note("the range",
                   {reinterpret_cast<const char*>(&shape.global), sizeof shape.global});
    local.prepare(shape, arguments);
    if (shape.spread == Spread::on_every_rank)
        return local.run(share_of(shape, 0, 1), arguments, nullptr);
    const Checkpoint before(arguments, Checkpoint::Of::all_arrays_written);
    agreement.meet("launch");
    // Each rank has halved the same group until it fitted, so the smallest divides the range too.
    for (std::size_t& extent : shape.local)
        extent = std::ranges::min(agreement.gather(static_cast<std::int64_t>(extent)));

    const Ranks& ranks = agreement.ranks;
    if (shape.spread == Spread::across_ranks) {
        if (run_and_merge(share_of(shape, ranks.rank, ranks.size), arguments, before)) return;
        before.restore();
    }
    Launch alone = share_of(shape, 0, 1);
    if (ranks.rank != 0) alone.global[0] = 0;
    (void)run_and_merge(alone, arguments, before); // One writer cannot conflict.
}

/// If the ranks' writes conflict, this forgets the pushes, leaves the arrays in disorder, and
/// fails.
bool ClusterLauncher::run_and_merge(const Launch& share, std::span<const Argument> arguments,
                                    const Checkpoint& before) {
    std::vector<std::pair<ListBuffer*, std::size_t>> lists;
    for (ListBuffer* list : lists_in(arguments)) lists.emplace_back(list, list->extent(0));
    if (share.global[0] != 0) local.run(share, arguments, &before);

    for (const auto& [array, contents] : before.arrays()) {
        const std::span now(array->write(), array->bytes());
        const char* old = contents ? contents->to_host(Access::read) : nullptr;
        agreement.meet("array");
        if (merge_changes(agreement, now, old, array->element_bytes())) continue;
        for (const auto& [list, kept] : lists) list->resize(kept);
        return false;
    }
    for (const auto& [list, kept] : lists) merge_list(*list, kept);
    return true;
}

void ClusterLauncher::merge_list(ListBuffer& list, std::size_t kept_before) {
    const std::size_t stride = list.record_stride();
    agreement.meet("count");
    const auto bytes =
        agreement.gather(static_cast<std::int64_t>((list.extent(0) - kept_before) * stride));
    char* records = list.resize(kept_before + std::reduce(bytes.begin(), bytes.end()) / stride);
    agreement.meet("list");
    merge_records(agreement, records + kept_before * stride, bytes, stride);
}

} // namespace Bacon::inline BACON_ABI::detail
