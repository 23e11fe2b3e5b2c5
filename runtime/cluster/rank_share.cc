#include "cluster/rank_share.hh"

#include "device/limits.hh"

namespace Bacon::inline BACON_ABI::detail {

Launch share_of(const Shape& whole, int rank, int ranks) {
    std::array<std::size_t, 3> groups{};
    for (int axis = 0; axis < 3; ++axis) groups[axis] = whole.global[axis] / whole.local[axis];
    Launch share{whole.local,
                 whole.local,
                 RankShare{{groups[0], groups[1], groups[2]},
                           static_cast<std::uint64_t>(rank),
                           static_cast<std::uint64_t>(ranks)},
                 {whole.work.amount / ranks, whole.work.is_guess}};
    const std::size_t full_turns = volume(groups) / ranks;
    const std::size_t left_over = volume(groups) % ranks;
    share.global[0] *= full_turns + ((rank + full_turns) % ranks < left_over);
    return share;
}

} // namespace Bacon::inline BACON_ABI::detail
