#pragma once

#include "passes/launch/launch.hh"

namespace bacon::passes {

/// The bytes of all that `body` declares in a space. As a `double`, absurd extents cannot wrap
/// around to a size that fits.
[[nodiscard]] ir::Value declared_bytes(ir::Builder& builder, const ir::Region& body,
                                       ir::Space space, ir::Scalar type);

/// Whether an instance's arrays are small enough for a work-item to hold those of both bodies.
/// It depends only on what the program is built for, so the driver drops a body that is not run.
[[nodiscard]] ir::Value can_hold_two_bodies(ir::Builder& builder, const Launch& launch,
                                            ir::Scalar type);

} // namespace bacon::passes
