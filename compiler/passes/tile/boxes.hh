// Runs a body over a box of the range.
#pragma once

#include "passes/tile/instance.hh"

namespace bacon::passes {

struct Box {
    std::array<ir::Value, 3> begin, end;
    /// Where work-items take turns at single instances: how far apart one's own are.
    std::array<ir::Value, 3> step{};
    /// Of a part of the fast box: the end from which a last tile is moved inward.
    std::array<ir::Value, 3> limit{};
};

enum class Fit : std::uint8_t {
    any,    ///< Lanes beyond the box are masked off.
    whole,  ///< It is part of a fast box that holds a tile.
    flat,   ///< It is part of one with fewer rows, and is whole tiles wide.
    last,   ///< It is narrower than a tile along the lanes.
    masked, ///< It is part of a smaller one. Rows beyond it repeat the last.
};

/// Loops over the tiles of a box, with `inner_axis` innermost.
void sweep(ir::Builder& builder, const Plan& plan, const ir::Function& body, const Layout& layout,
           const Box& box, Fit fit, const Place& start, int inner_axis);

/// How one variant covers the fast box.
struct FastTiles {
    const ir::Function& body; ///< The usual one, reading any packed operands from their panels.
    Layout layout;
    std::optional<ir::Tile> masked;
    std::optional<ir::Tile> flat;
    std::optional<ir::Tile> thin;
    int long_lanes; ///< Of the vectors that go first where they fit, or 0.
};

/// Runs a work-item's part of the fast box, which is not empty.
void run_fast_box(ir::Builder& builder, const Plan& plan, const Vectorise& vectorise,
                  const FastTiles& tiles, const Box& box, const Place& start);

} // namespace bacon::passes
