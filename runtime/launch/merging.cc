#include "launch/merging.hh"

#include <algorithm>
#include <bit>

namespace Bacon::inline BACON_ABI::detail {

void merge_copies(Launcher& launcher, const KernelInfo& info, const Copies& copies,
                  std::span<const Argument> buffers) {
    launcher.use(info);
    // A CPU's driver is given no barriers, so there each slot has one work-item.
    const auto parts = static_cast<std::int32_t>(std::bit_floor<std::uint32_t>(
        launcher.traits().is_cpu ? 1 : std::min(copies.count, combining_group)));
    // Slots whose updates overlap take turns.
    for (std::int32_t first = 0; first < std::min(copies.span, copies.slots); ++first) {
        std::vector<Argument> arguments;
        for (const Argument& buffer : buffers) {
            ListBuffer* list = list_in(buffer);
            arguments.push_back(list ? Argument(list->in_order_of_slots(), Access::read) : buffer);
        }
        arguments.insert(arguments.end(), {copies.number, copies.span, first, parts, copies.count,
                                           copies.slots, copies.entries});
        const std::int64_t items = std::int64_t{parts} * ((copies.slots - 1) / copies.span + 1);
        const auto groups = static_cast<std::size_t>((items - 1) / combining_group + 1);
        launcher.launch(
            {.global = {groups * combining_group, 1, 1}, .local = {combining_group, 1, 1}},
            arguments);
    }
}

} // namespace Bacon::inline BACON_ABI::detail
