// Which of SETUP's arrays may be one and the same.
#pragma once

#include "context.hh"
#include "ir/ir.hh"

namespace bacon::passes {

/// Where the views come from.
struct Lineage {
    struct Join {
        /// Views that get their arrays together, as those that one loop carries, have the same key.
        std::pair<ir::Label, ir::Value> key;
        std::vector<ir::MemoryId> sources; ///< For each way of coming there.
    };

    std::vector<ir::MemoryId> arrays; ///< In the order of their declarations, parameters first.
    std::map<ir::MemoryId, Join> joins;
};

/// Sets the `aliases` of each array.
void find_aliases(ir::Symbols& symbols, const Lineage& lineage);

/// Has the host test the arrays of a launch whose being the same would matter, and where they are,
/// run a copy that knows it. Requires: `find_aliases`.
void copy_aliased_launches(ir::Symbols& symbols, ir::Function& host, Diagnostics& diagnostics);

} // namespace bacon::passes
