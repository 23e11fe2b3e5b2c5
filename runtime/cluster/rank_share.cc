#include "cluster/rank_share.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

RankShare every_group(const Shape& whole) {
    RankShare all{{}, {}, {}, 0, 1};
    for (int axis = 0; axis < 3; ++axis)
        all.groups[axis] = all.counts[axis] = whole.global[axis] / whole.local[axis];
    return all;
}

Launch launch_of(const Shape& whole, const RankShare& share) {
    const std::size_t in_box = share.counts[0] * share.counts[1] * share.counts[2];
    const std::size_t full_turns = in_box / share.ranks;
    const std::size_t own =
        full_turns + ((share.rank + full_turns) % share.ranks < in_box % share.ranks);
    const auto all = static_cast<double>(share.groups[0] * share.groups[1] * share.groups[2]);
    Launch launch{whole.local, whole.local, share, whole.work};
    launch.global[0] *= own;
    launch.work.amount *= static_cast<double>(own) / all;
    return launch;
}

} // namespace

Launch share_of(const Shape& whole, int rank, int ranks) {
    RankShare share = every_group(whole);
    share.rank = rank;
    share.ranks = ranks;
    return launch_of(whole, share);
}

Launch layers_of(const Shape& whole, int dimension, std::size_t first, std::size_t count) {
    RankShare share = every_group(whole);
    share.first[dimension] = first;
    share.counts[dimension] = count;
    return launch_of(whole, share);
}

} // namespace Bacon::inline BACON_ABI::detail
