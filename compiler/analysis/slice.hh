#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::analysis {

/// What a value is computed from, when only arithmetic stands in between.
struct Sources {
    unsigned axes = 0;
    std::set<ir::Value> outside; ///< Defined before the region.
    std::set<ir::Value> opaque;  ///< Defined in it, but not by arithmetic: loads, counters.
    bool is_portable = true;     ///< The host and every device would compute the same bits.

    /// Whether the host can compute the value, once for a whole launch.
    [[nodiscard]] bool is_invariant() const { return axes == 0 && opaque.empty() && is_portable; }
};

[[nodiscard]] Sources sources_of(const ir::Symbols& symbols, const ir::Definitions& definitions,
                                 const ir::Values& values);

/// The `int` of which a value is a conversion to another integer of 32 or 64 bits, or else the
/// value.
[[nodiscard]] ir::Value before_cast(const ir::Symbols& symbols, const ir::Definitions& definitions,
                                    ir::Value value);

/// Computes a value again at the builder's place. `known` gives values for its opaque sources, and
/// remembers what has been copied; `axis`, if given, stands in for `axis` and `lane` ops.
[[nodiscard]] ir::Value recompute(ir::Builder& builder, const ir::Definitions& definitions,
                                  ir::Value value, ir::Substitution& known,
                                  const std::function<ir::Value(int)>& axis = {});

/// The same for the result of a load, which is made again.
[[nodiscard]] ir::Value reload(ir::Builder& builder, const ir::Definitions& definitions,
                               ir::Value loaded, ir::Substitution& known,
                               const std::function<ir::Value(int)>& axis);

} // namespace bacon::analysis
