// Recognises `if (x < best) { best = x; place = k; }` in a loop.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// Parameters of a loop that a trip replaces together, if its value for one of them is the best
/// yet.
struct Search {
    int key = 0;
    ir::Combiner combiner = ir::Combiner::minimum;
    bool takes_ties = false;     ///< Whether the last of equal keys wins, and not the first.
    std::vector<int> parameters; ///< The key among them.
    /// A trip wins if each of these has that truth.
    std::set<std::pair<ir::Value, bool>> conditions;
};

/// Nothing unless those parameters make one search, and nothing else in a trip depends on them.
[[nodiscard]] std::optional<Search> search_among(const ir::Symbols& symbols, const ir::Op& loop,
                                                 const std::vector<int>& parameters);

} // namespace bacon::analysis
