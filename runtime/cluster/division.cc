#include "cluster/division.hh"

#include "cluster/footprint.hh"
#include "cluster/rank_share.hh"
#include "steps/boxes.hh"

namespace Bacon::inline BACON_ABI::detail {

int axis_to_split(const Box& range, int ranks) {
    std::int64_t runs = 1;
    for (int axis = 2; axis >= 0; --axis) {
        runs *= range.length(axis);
        if (range.length(axis) >= std::max(shortest_axis_to_move_along, ranks) ||
            runs > most_runs_in_a_slab)
            return axis;
    }
    return std::ranges::max({2, 1, 0}, {}, [&](int axis) { return range.length(axis); });
}

Division::Division(const Grid& grid, const Shape& shape, int axis,
                   std::span<const std::int64_t> wanted, bool may_cut_blocks)
    : axis(axis), grid(grid), shape(shape), dimension(axis), size(grid.range().length(axis)) {
    const Tiling& tiling = grid.chosen();
    const bool is_strided = tiling.work == Tiling::strided;
    if (is_strided || tiling.work == Tiling::block || tiling.work == Tiling::tile_in_group) {
        if (!is_strided) dimension = tiling.dimension[axis];
        anchor = grid.anchor(axis);
        length = grid.block(axis);
    }
    const auto local = static_cast<std::int64_t>(shape.local[dimension]);
    if (tiling.work == Tiling::tile_in_group)
        groups = tiling.group[axis] / local;
    else if (!is_strided)
        length *= local * static_cast<std::int64_t>(shape.members[axis]);
    blocks = is_strided ? grid.blocks(axis)
                        : static_cast<std::int64_t>(shape.global[dimension]) / local / groups;

    // Panels are packed for the tiles as they were.
    cuts_blocks = may_cut_blocks && tiling.work == Tiling::block && local == 1 &&
                  grid.launches() == 1 && !tiling.keeps_its_cut;
    // A block that has a copy of a target may grow or shrink, but only one rank may run it.
    const bool shares_blocks = cuts_blocks && !grid.has_targets();
    for (std::size_t i = 0; i + 1 < wanted.size(); ++i) {
        const std::int64_t begin = wanted[i];
        const std::int64_t end = wanted[i + 1];
        slabs.push_back(shares_blocks
                            ? Span{begin, end, block_with(begin), block_with(end - 1) + 1}
                            : Span{begin, end, nearest_border(begin), nearest_border(end)});
        cuts_blocks &= shares_blocks || slabs.back().blocks() > 0;
    }
    for (Span& slab : slabs) {
        if (cuts_blocks) break;
        slab.begin = start_of(slab.first_block);
        slab.end = start_of(slab.end_block);
    }
}

std::int64_t Division::start_of(std::int64_t block) const {
    return block == 0 ? 0 : block >= blocks ? size : std::min(size, anchor + block * length);
}

std::int64_t Division::block_with(std::int64_t position) const {
    return std::clamp<std::int64_t>((position - anchor) / length, 0, blocks - 1);
}

std::int64_t Division::nearest_border(std::int64_t position) const {
    const std::int64_t block = block_with(position);
    return start_of(block + 1) - position < position - start_of(block) ? block + 1 : block;
}

Span Division::part(const Span& span, std::int64_t first_block, std::int64_t end_block) const {
    const auto border = [&](std::int64_t block) {
        return block == span.first_block ? span.begin
               : block == span.end_block ? span.end
                                         : start_of(block);
    };
    return {border(first_block), border(end_block), first_block, end_block};
}

Box Division::instances(const Span& span) const {
    return slice(grid.range(), axis, span.begin, span.end);
}

Box Division::instances_run(const Span& span) const {
    Box box = instances(span);
    const Tiling& tiling = grid.chosen();
    const std::int64_t high = grid.high(axis);
    if (!cuts_blocks && tiling.shifts_last_tile && span.begin < high && !span.is_empty())
        box.begin[axis] = std::clamp<std::int64_t>(high - tiling.tile[axis], 0, span.begin);
    return box;
}

void Division::launch(const Span& span, std::span<const Argument> arguments, const Role* roles,
                      const Run& run) const {
    if (span.is_empty()) return;
    const std::int64_t first = span.first_block + (span.begin != start_of(span.first_block));
    const std::int64_t end =
        std::max(first, span.end_block - (span.end != start_of(span.end_block)));
    for (const Span& piece : {part(span, span.first_block, first), part(span, first, end),
                              part(span, end, span.end_block)})
        if (piece.blocks() > 0) launch_once(piece, arguments, roles, run);
}

/// Requires: whole blocks, or part of one.
void Division::launch_once(const Span& span, std::span<const Argument> arguments, const Role* roles,
                           const Run& run) const {
    const bool is_cut = !has_whole_blocks(span);
    // The first and the last block reach to the ends of the range.
    const bool is_renumbered = is_cut && !grid.has_targets();
    const std::int64_t number = is_renumbered ? 1 : span.first_block;
    const Grid::Cuts cuts = cuts_blocks ? grid.part(instances(span)) : Grid::Cuts{};

    std::vector<Argument> own(arguments.begin(), arguments.end());
    for (std::size_t i = 0; i < own.size(); ++i) {
        const Role role = roles[i];
        const auto set = [&](std::int64_t value) { own[i] = static_cast<int>(value); };
        const bool is_moved = is_cut && role.number == axis;
        if (role.kind == Role::shuffle) own[i] = std::int64_t{1};
        if (role.kind == Role::low && cuts_blocks) set(cuts[role.number].low);
        if (role.kind == Role::high && cuts_blocks) set(cuts[role.number].high);
        if (role.kind == Role::anchor && is_moved)
            set(span.begin - number * (span.end - span.begin));
        if (role.kind == Role::block && is_moved) set(span.end - span.begin);
        if (role.kind == Role::blocks && is_moved && is_renumbered) set(3);
        if (role.kind == Role::joins_rows && cuts_blocks && axis == 0) own[i] = false;
    }
    run(layers_of(shape, dimension, number * groups, span.blocks() * groups), own);
}

} // namespace Bacon::inline BACON_ABI::detail
