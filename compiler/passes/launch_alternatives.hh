#pragma once

#include "passes/launch/alternatives.hh"
#include "passes/launch/passes.hh"
#include "passes/schedule/schedule.hh"

namespace bacon::passes {

/// Other ways to run `original`, for shapes that do not suit what has been `made` of it. The host
/// tries the last one first. One that the user has not written gets fewer.
[[nodiscard]] std::vector<Alternative> alternatives_to(ir::Symbols& symbols,
                                                       const Outlined& original, bool is_written,
                                                       const Launch& made, const Schedule& schedule,
                                                       Context& context);

} // namespace bacon::passes
