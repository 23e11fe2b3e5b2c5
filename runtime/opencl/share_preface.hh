// What the runtime puts before a program's source, to say whether it takes a `RankShare`.
#pragma once

#include <Bacon/detail/Version.hh>

namespace Bacon::inline BACON_ABI::detail {

inline constexpr const char* no_share_preface = "#define BACON_RANK_SHARE\n";

/// Makes the share the kernel's first parameter, and gives it work-item functions that answer as
/// they would in the whole launch.
inline constexpr const char* share_preface = R"(
typedef struct { ulong groups[3], first[3], counts[3], rank, ranks; } __bacon_Share;

#define __bacon_along(three, axis) (axis == 0 ? three[0] : axis == 1 ? three[1] : three[2])
size_t __bacon_groups(__bacon_Share share, uint axis) { return __bacon_along(share.groups, axis); }
size_t __bacon_group(__bacon_Share share, uint axis) {
    const ulong turn = get_group_id(0);
    ulong group = turn * share.ranks + (share.rank + turn) % share.ranks;
    if (axis > 0) group /= share.counts[0];
    if (axis > 1) group /= share.counts[1];
    return __bacon_along(share.first, axis) + group % __bacon_along(share.counts, axis);
}
#define BACON_RANK_SHARE __bacon_Share __bacon_share,
#define get_num_groups(axis) __bacon_groups(__bacon_share, axis)
#define get_group_id(axis) __bacon_group(__bacon_share, axis)
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
)";

} // namespace Bacon::inline BACON_ABI::detail
