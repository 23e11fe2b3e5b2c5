// Tells the runtime what part of each array a part of a launch's range reads and fills. It can then
// run a chain of launches a few rows at a time.
#pragma once

#include "ir/program.hh"
#include "passes/launch/launch.hh"
#include "passes/steps/producer.hh"

namespace bacon::passes {

struct Reach {
    std::vector<ir::Op> code;           ///< For the host.
    std::set<ir::MemoryId> arrays;      ///< Those that it describes.
    std::set<ir::MemoryId> read_nearby; ///< Those of which a few rows of the range read only a few.
    OwnIndices outputs;
    bool has_provable_checks = true;
};

[[nodiscard]] Reach find_reach(ir::Symbols& symbols, const ir::Region& body);

/// Has the host describe the launch, and has its bodies take the pitches of those arrays as
/// arguments of their own, which it adds to `roles`.
/// Requires: the schedule has been chosen.
void describe_reach(ir::Symbols& symbols, Launch& launch, Host& host,
                    std::map<ir::Value, ir::Role>& roles);

} // namespace bacon::passes
