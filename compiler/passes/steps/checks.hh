// Parts a step's checks from its work, so that the work can move while the faults stay as they
// were.
#pragma once

#include "ir/ir.hh"

namespace bacon::passes {

struct Unchecked {
    ir::Function work; ///< Cannot fault, once the checks have passed.
    std::optional<ir::Op>
        checks; ///< A launch that does nothing else, unless they are sure to pass.
};

/// Gives nothing if a check depends on what an array holds.
[[nodiscard]] std::optional<Unchecked> part_checks(ir::Symbols& symbols, const ir::Function& host,
                                                   const ir::Op& launch);

} // namespace bacon::passes
