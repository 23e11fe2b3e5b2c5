// What a work-item is built from.
#pragma once

#include "passes/tile/passes.hh"

namespace bacon::passes {

/// Appends what `fill` builds about one instance, as code for a whole tile.
void nest(ir::Builder& builder, const Vectorise& vectorise, const Layout& layout,
          const std::function<void()>& fill);

/// The work-item of a kernel with barriers: a whole group on a CPU, and one member on a GPU.
void run_pieces(ir::Builder& builder, const Plan& plan, int variant, const Layout& layout,
                const Vectorise& vectorise);

/// The code that fills the panels of the operands that are packed along `axis`.
void pack(ir::Builder& builder, const Plan& plan, const Layout& layout, int axis);

/// The fast body, reading packed operands from their panels.
[[nodiscard]] ir::Function with_packed_operands(ir::Symbols& symbols, const Plan& plan,
                                                const Layout& layout);

/// How many turns each tile takes at the swept loop, as a `long`. It is at least one.
[[nodiscard]] ir::Value count_turns(ir::Builder& builder, const ir::Function& fast, ir::Label loop);

/// The fast body for one turn of the tile at `slot` in its run. Declares where the tiles wait.
[[nodiscard]] ir::Function in_turns(ir::Builder& builder, ir::Function fast, ir::Label loop,
                                    ir::Value turn, ir::Value slot);

/// Where an instance lies in the tile of its whole group, along one of the tile's axes.
[[nodiscard]] ir::Value place_in_group(ir::Builder& builder, const Schedule& schedule, int axis);

/// The fast body, for a group whose tile starts at `corner`. If `is_new` is given, only the
/// instances for which it is true store.
[[nodiscard]] ir::Function with_staged_operands(ir::Symbols& symbols, const Plan& plan,
                                                const std::array<ir::Value, 3>& corner,
                                                ir::Value is_new);

} // namespace bacon::passes
