// All that is settled about a launch before its variants are built.
#pragma once

#include "passes/schedule/passes.hh"

namespace bacon::passes {

struct Plan {
    const Launch& launch;
    const Reductions& reductions;
    const Schedule& schedule;
    const Grid& grid;
    // These alone differ between variants.
    bool sums_in_doubles = false;
    int long_lanes = 0; ///< If set, the fast box runs in vectors of this many where they fit.

    [[nodiscard]] ir::Work work_of(int variant) const;
    [[nodiscard]] ir::Tiling tiling_of(const ir::Symbols& symbols, int variant) const;
};

/// Finds what the finished variants take from the host, and has the host launch them.
[[nodiscard]] ir::CompiledLaunch finish_launch(const Plan& plan, std::vector<ir::Variant> variants,
                                               std::map<int, ir::Variant> long_variants,
                                               const ir::Values& specialised, const Host& host);

} // namespace bacon::passes
