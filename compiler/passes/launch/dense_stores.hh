// `out[($dep * rows + $row) * cols + $col]` fills its array only if the sizes are just so. The host
// can tell from the place of the first store, and from how far each axis and loop moves it.
#pragma once

#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Appends the host's test of whether the launch stores every byte of a new array, and reads none.
/// Gives null if the stores have no form that could pass.
[[nodiscard]] ir::Value fills_densely(ir::Builder& host, const Launch& launch,
                                      const ir::Op& declaration);

} // namespace bacon::passes
