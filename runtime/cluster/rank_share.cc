#include "cluster/rank_share.hh"

#include "device/limits.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

// In each turn every rank takes one group. Who goes first rotates, so that no rank keeps to the
// same columns.
constexpr const char* preface = R"(
typedef struct { ulong groups[3], rank, ranks; } __bacon_Share;

size_t __bacon_groups(__bacon_Share share, uint axis) {
    return axis == 0 ? share.groups[0] : axis == 1 ? share.groups[1] : share.groups[2];
}
size_t __bacon_group(__bacon_Share share, uint axis) {
    const ulong turn = get_group_id(0);
    ulong group = turn * share.ranks + (share.rank + turn) % share.ranks;
    if (axis > 0) group /= share.groups[0];
    if (axis > 1) group /= share.groups[1];
    return group % __bacon_groups(share, axis);
}
#define BACON_RANK_SHARE __bacon_Share __bacon_share,
#define get_num_groups(axis) __bacon_groups(__bacon_share, axis)
#define get_group_id(axis) __bacon_group(__bacon_share, axis)
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
)";

} // namespace

const char* share_preface(bool takes_share) {
    return takes_share ? preface : "#define BACON_RANK_SHARE\n";
}

Launch share_of(const Shape& whole, int rank, int ranks) {
    std::array<std::size_t, 3> groups{};
    for (int axis = 0; axis < 3; ++axis) groups[axis] = whole.global[axis] / whole.local[axis];
    Launch share{whole.local, whole.local,
                 RankShare{{groups[0], groups[1], groups[2]},
                           static_cast<cl_ulong>(rank),
                           static_cast<cl_ulong>(ranks)}};
    const std::size_t full_turns = volume(groups) / ranks;
    const std::size_t left_over = volume(groups) % ranks;
    share.global[0] *= full_turns + ((rank + full_turns) % ranks < left_over);
    return share;
}

} // namespace Bacon::inline BACON_ABI::detail
