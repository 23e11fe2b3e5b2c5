#pragma once

#include "passes/launch/launch.hh"

namespace bacon::passes {

/// The bytes of all that `body` declares in a space. As a `double`, absurd extents cannot wrap
/// around to a size that fits.
[[nodiscard]] ir::Value declared_bytes(ir::Builder& builder, const ir::Region& body,
                                       ir::Space space, ir::Scalar type);

/// Whether a work-item can hold an instance's arrays many times over. It depends only on what the
/// program is built for, so the driver drops the code that is not run.
[[nodiscard]] ir::Value has_small_arrays(ir::Builder& builder, const Launch& launch,
                                         ir::Scalar type);

/// Whether there is a fast body, and room for its arrays beside those of the general one.
[[nodiscard]] ir::Value can_hold_two_bodies(ir::Builder& builder, const Launch& launch,
                                            ir::Scalar type);

} // namespace bacon::passes
