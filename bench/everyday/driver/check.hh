#pragma once

#include "everyday/driver/row.hh"

namespace everyday {

/// Runs each side once, and throws if its result is not the last side's. Requires: none has run
/// yet, since some update their output.
void check(const Row& row, const std::vector<Side>& sides);

} // namespace everyday
