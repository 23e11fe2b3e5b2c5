// Tells the runtime where each of a launch's accesses goes. The ranks of a cluster can then hold
// its arrays in slabs, and send each other only what a share of the range needs.
#pragma once

#include "ir/program.hh"
#include "messages/notes.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Whether it is an array of which a step may leave a part on each rank.
[[nodiscard]] bool may_be_split(const ir::Program& program, ir::MemoryId memory);

/// For the copies that a `@reduce` combines into, the target that they are of.
using Targets = std::map<ir::MemoryId, ir::MemoryId>;

/// Gives host code that describes the launch, and says which accesses make ranks hold whole arrays.
/// The code is to come after the launch's arrays are made, and before `describe_reach`.
/// Requires: `capture`, and no pass that disguises positions.
[[nodiscard]] ir::Region find_footprints(const ir::Program& program, ir::Symbols& symbols,
                                         const Launch& launch, const Targets& targets,
                                         Notes& notes);

} // namespace bacon::passes
