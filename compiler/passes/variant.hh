// The passes that make one variant's work-item out of a plan. Each has a file of its own name.
#pragma once

#include "passes/plan.hh"

namespace bacon::passes {

/// How the instances of a tile are laid out. With `lanes` of 1 they are all scalars.
struct Layout {
    Tile tile{1, 1, 1};
    int lane_axis = 0;
    int lanes = 1;

    [[nodiscard]] analysis::Axes axes() const {
        analysis::Axes tiled = 0;
        for (int axis = 0; axis < 3; ++axis) tiled |= tile[axis] > 1 ? analysis::only(axis) : 0;
        return tiled;
    }
};

/// Turns code about one instance of a tile, whose place in it `lane` ops give, into code for all.
using Vectorise = std::function<void(ir::Region&, ir::Label, const Layout&)>;

/// Makes the kernel's body that of a work-item.
void tile(ir::Kernel& kernel, const Plan& plan, int variant, const Vectorise& vectorise);

/// Appends what `fill` builds about one instance, as code for a whole tile.
void nest(ir::Builder& builder, const Vectorise& vectorise, const Layout& layout,
          const std::function<void()>& fill);

/// The work-item of a kernel with barriers: a whole group on a CPU, and one member on a GPU.
void run_pieces(ir::Builder& builder, const Plan& plan, int variant, const Layout& layout,
                const Vectorise& vectorise);

/// The code that fills the panels of the operands that are packed along `axis`.
void pack(ir::Builder& builder, const Plan& plan, const Layout& layout, int axis);

/// The fast body, reading packed operands from their panels.
[[nodiscard]] ir::Region with_packed_operands(ir::Kernel& kernel, const Plan& plan,
                                              const Layout& layout);

/// Merges each marked divergent loop with the counted one around it.
void refill(ir::Kernel& kernel);

/// Puts each marked loop in a `per_lane` region.
void isolate(ir::Kernel& kernel);

/// Turns control flow that lanes may take apart into masks.
/// Ensures: an inactive lane has no effect, and nothing that could trap runs when no lane is
/// active.
void mask(ir::Kernel& kernel);

/// Copies each op for each vector of the tile that it differs in. Requires: `mask`.
void jam(ir::Kernel& kernel, const Layout& layout);

/// Gives each value that differs between lanes a vector type. Requires: `jam`.
void widen(ir::Kernel& kernel, const Layout& layout);

/// Ensures: a function whose last bits are the driver's choice is called only on whole vectors of
/// lanes, and so gives one answer whether or not its argument differs between them.
void compute_maths_in_lanes(ir::Kernel& kernel, int lanes);

/// Ensures: each access has only a byte offset, or that and one vector of indices.
void flatten_addresses(ir::Kernel& kernel);

/// The `long` that an address comes to.
[[nodiscard]] ir::Value byte_offset(ir::Builder& builder, const ir::Address& address);

} // namespace bacon::passes
