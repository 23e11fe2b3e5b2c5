#include "cluster/dealing.hh"

#include "core/limits.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

// In each turn every rank takes one group. Who goes first rotates, so that no rank keeps to the
// same columns.
constexpr const char* preface = R"(
size_t __bacon_groups(uint axis) {
    return get_global_offset(0) == 0 ? get_num_groups(axis) : get_global_offset(axis);
}
size_t __bacon_group(uint axis) {
    if (get_global_offset(0) == 0) return get_group_id(axis);
    const ulong turn = get_group_id(0);
    ulong group = turn * BACON_RANKS + (BACON_RANK + turn) % BACON_RANKS;
    if (axis > 0) group /= get_global_offset(0);
    if (axis > 1) group /= get_global_offset(1);
    return group % get_global_offset(axis);
}
#define get_num_groups(axis) __bacon_groups(axis)
#define get_group_id(axis) __bacon_group(axis)
#define get_global_size(axis) (__bacon_groups(axis) * get_local_size(axis))
#define get_global_id(axis) (__bacon_group(axis) * get_local_size(axis) + get_local_id(axis))
)";

} // namespace

std::string dealing_preface(const Ranks& ranks) {
    return "#define BACON_RANKS " + std::to_string(ranks.size) + "\n#define BACON_RANK " +
           std::to_string(ranks.rank) + preface;
}

Launch deal(const Shape& whole, const Ranks& ranks) {
    Launch share{whole.local, whole.local};
    for (int axis = 0; axis < 3; ++axis)
        share.offset[axis] = whole.global[axis] / whole.local[axis];
    const std::size_t full_turns = volume(share.offset) / ranks.size;
    const std::size_t left_over = volume(share.offset) % ranks.size;
    share.global[0] *= full_turns + ((ranks.rank + full_turns) % ranks.size < left_over);
    return share;
}

} // namespace Bacon::inline BACON_ABI::detail
