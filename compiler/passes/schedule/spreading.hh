#pragma once

#include "passes/reduce/passes.hh"

namespace bacon::passes {

/// The loops that gain from a trip in each lane, if instances run one at a time.
struct Spreading {
    struct Loop {
        const ir::Op* op;
        ir::LoopMode mode;
        const ir::Op* ordered_step; ///< What stands in the way, if anything.
        /// Whether it is dense, in no other loop, and of a length that the host knows.
        bool is_row;
        bool is_long; ///< Or may be.
        bool gathers = false;
    };

    std::vector<Loop> loops;
    double saving = 0; ///< In the units of `Estimate`.
};

/// With `ignores_order`, finds what could be spread if every sum had a `@reduce`.
[[nodiscard]] Spreading find_spreading(const ir::Symbols& symbols, const Launch& launch,
                                       const ir::Region& body, const Reductions& reductions,
                                       const Context& context, bool ignores_order);

} // namespace bacon::passes
