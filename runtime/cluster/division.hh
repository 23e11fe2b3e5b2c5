// Cuts a launch's range into a slab for each rank, and makes the launches that run part of a slab.
#pragma once

#include "steps/chain.hh"

namespace Bacon::inline BACON_ABI::detail {

/// The slowest axis that is long enough. Shorter ones are taken for channels.
[[nodiscard]] int axis_to_split(const Box& range, int ranks);

/// Here a *block* is the least that a launch can run along the axis: a layer of its work-groups, or
/// of its blocks.
class Division {
  public:
    /// Slab `i` is to begin at `wanted[i]`. Unless it `may_cut_blocks`, it begins with the nearest
    /// block.
    Division(const Grid& grid, const Shape& shape, int axis, std::span<const std::int64_t> wanted,
             bool may_cut_blocks);

    [[nodiscard]] std::size_t ranks() const { return slabs.size(); }
    [[nodiscard]] const Span& slab(int rank) const { return slabs[rank]; }
    [[nodiscard]] Span part(const Span& span, std::int64_t first_block,
                            std::int64_t end_block) const;
    [[nodiscard]] Box instances(const Span& span) const;
    /// Those, and any before them that a shifted tile computes again.
    [[nodiscard]] Box instances_run(const Span& span) const;

    using Run = std::function<void(const Launch&, std::span<const Argument>)>;
    /// `roles` has one for each argument.
    void launch(const Span& span, std::span<const Argument> arguments, const Role* roles,
                const Run& run) const;

    const int axis;

  private:
    [[nodiscard]] std::int64_t start_of(std::int64_t block) const;
    [[nodiscard]] std::int64_t block_with(std::int64_t position) const;
    [[nodiscard]] std::int64_t nearest_border(std::int64_t position) const;
    [[nodiscard]] bool has_whole_blocks(const Span& span) const {
        return span.begin == start_of(span.first_block) && span.end == start_of(span.end_block);
    }
    void launch_once(const Span& span, std::span<const Argument> arguments, const Role* roles,
                     const Run& run) const;

    Grid grid;
    Shape shape;
    int dimension;
    std::int64_t size;
    std::int64_t anchor = 0;
    std::int64_t length = 1; ///< Of a block, in instances.
    std::int64_t groups = 1; ///< The same in work-groups.
    std::int64_t blocks = 1;
    bool cuts_blocks;
    std::vector<Span> slabs;
};

} // namespace Bacon::inline BACON_ABI::detail
