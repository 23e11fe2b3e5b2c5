// Computes the elements of a step's arrays where a later step reads them.
#pragma once

#include "passes/steps/producer.hh"

namespace bacon::passes {

/// A launch whose instances each write one element of each of its arrays, and nothing else.
struct Pointwise {
    ir::Function work; ///< With no checks.
    ir::Values sizes;  ///< One for each axis.
    OwnIndices outputs;
    std::set<ir::MemoryId> filled; ///< The outputs that have an instance for every element.
};

/// Replaces each load of one of the producer's outputs.
void inline_producer(ir::Symbols& symbols, const Pointwise& producer, ir::Op& consumer);

/// About how many additions an instance makes, not counting those on its indices.
[[nodiscard]] double work_in(const ir::Symbols& symbols, const ir::Region& body);

struct Demand {
    double times = 0;     ///< That each of the producer's instances would run, roughly.
    int places = 0;       ///< That it would be copied to.
    double load_cost = 1; ///< Of each of its loads there, which may no longer be of whole vectors.
    bool is_operand = false; ///< Of a loop that many instances share, as in a product.
};

[[nodiscard]] Demand demand_for(const ir::Symbols& symbols, const OwnIndices& outputs,
                                const ir::Op& consumer);

/// Whether it stores only arithmetic on one element of an array, and on what the host knows.
[[nodiscard]] bool is_function_of_one_load(const ir::Symbols& symbols, const ir::Region& body);

[[nodiscard]] bool has_long_loop(const ir::Symbols& symbols, const ir::Region& body);

} // namespace bacon::passes
