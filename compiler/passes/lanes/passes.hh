// The passes that turn code about one instance of a tile, whose place in it `lane` ops give, into
// code for all of them.
#pragma once

#include "analysis/dependence.hh"
#include "ir/program.hh"

namespace bacon::passes {

/// How the instances of a tile are laid out. With `lanes` of 1 they are all scalars.
struct Layout {
    ir::Tile tile{1, 1, 1};
    int lane_axis = 0;
    int lanes = 1;
    bool tests_ends = false; ///< Whether it runs often enough to be worth `test_ends`.
    bool has_tables = false; ///< As the launch has.
    bool has_windows = false;

    [[nodiscard]] analysis::Axes axes() const {
        analysis::Axes tiled = 0;
        for (int axis = 0; axis < 3; ++axis) tiled |= tile[axis] > 1 ? analysis::only(axis) : 0;
        return tiled;
    }
};

/// Replaces each `share`. Where lanes can share the packet, cuts the vectors of its loop to as many
/// lanes as there are. Says whether there was any; if so, `fold` must follow.
bool fit_packets(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Puts each loop that runs one lane at a time in a `per_lane` region.
void isolate(ir::Symbols& symbols, ir::Function& function);

/// Merges each `refilled` loop with the one around it.
void refill(ir::Symbols& symbols, ir::Function& function);

/// Unrolls each loop of a few trips whose first starts from values that all lanes share, and reads
/// them in a loop of its own. Says whether there was any.
bool unroll_short_paths(ir::Symbols& symbols, ir::Function& function);

/// Puts faster loops beside each one that is `transposed` or `staggered`. Says whether there was
/// any.
bool split_loops(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Counts once for all lanes in a loop where each starts at its own place, and all move alike. Says
/// whether there was any.
bool share_counters(ir::Symbols& symbols, ir::Function& function);

/// Where a `fault` ends all lanes, checks an index that moves evenly only in the first and the
/// last. Says whether there was any.
bool check_spans(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Gives tiles in which no edge test, clamp or remainder comes to its limit a copy of the code
/// without them. Says whether there was any.
bool test_ends(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Divides a small integer by a constant float in two products, where those give the same bits.
void multiply_by_reciprocals(ir::Symbols& symbols, ir::Function& function);

/// Computes in 8 or 16 bits what comes from such integers and fits them. Says whether there are
/// any.
bool shorten_integers(ir::Symbols& symbols, ir::Function& function);

/// Turns control flow that lanes may take apart into masks. A `fault` in any lane ends them all.
/// Ensures: an inactive lane has no effect, and nothing that could trap runs when none is active.
void mask(ir::Symbols& symbols, ir::Function& function);

/// Makes one access of those that a lane makes side by side, far from the other lanes. Requires:
/// `mask`.
void coalesce(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Copies each op for each vector of the tile that it differs in. Requires: `mask`.
void jam(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Makes one store of those that between them fill each lane's element of an array. Requires:
/// `jam`.
void interleave(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Gives each value that differs between lanes a vector type. Requires: `jam`.
void widen(ir::Symbols& symbols, ir::Function& function, const Layout& layout);

/// Has each loop that `descends` ask early for the rows that it will come to. Requires: `widen`.
void prefetch(ir::Symbols& symbols, ir::Function& function);

/// Ensures: a function whose last bits are the driver's choice is called only on whole vectors of
/// lanes, and so gives one answer whether or not its argument differs between them.
void compute_maths_in_lanes(ir::Symbols& symbols, ir::Function& function, int lanes);

} // namespace bacon::passes
