// How a body reads pictures.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// The index before it was clamped to `extent`, or else the index itself.
[[nodiscard]] ir::Value unclamped(const ir::Symbols& symbols, const ir::Definitions& definitions,
                                  ir::Value index, ir::Value extent);

/// The loop that ends a body, if it does the same to each channel of the pixels around the
/// instance's own. Pixels and channels then need not be told apart.
[[nodiscard]] const ir::Op* loop_over_channels(const ir::Symbols& symbols, const ir::Region& body);

} // namespace bacon::analysis
