// Whether the trips of a loop could run side by side.
#pragma once

#include "analysis/loops.hh"
#include "analysis/search.hh"

namespace bacon::analysis {

/// A parameter of a loop that its trips only combine values into.
struct Total {
    int parameter = 0;
    ir::Combiner combiner = ir::Combiner::add;
    const ir::Op* ordered_step = nullptr; ///< One that rounds, and has no leave to be reordered.
    ir::Values forgetful_steps; ///< Each `max(x, total)` of floats, which drops a NaN of the total.
    std::set<ir::Value> links;  ///< The parameter, and what a trip makes of it.
};

struct Trips {
    CountedLoop counting; ///< It moves by one.
    std::vector<Total> totals;
    std::optional<Search> search; ///< Of the other parameters. If there is one, the loop counts up.

    [[nodiscard]] const ir::Op* ordered_step() const;
};

[[nodiscard]] std::optional<Total> total_in(const ir::Symbols& symbols, const ir::Op& loop,
                                            int parameter);

/// Nothing if a trip needs more of the ones before it than the counter, the totals and a search, or
/// if it may leave the loop after it has written something. With a least or greatest float among
/// the totals, trips can also be run twice.
[[nodiscard]] std::optional<Trips> independent_trips(const ir::Symbols& symbols,
                                                     const ir::Op& loop);

/// For loops that do nothing but hand their sums on to one that is spread: that one.
[[nodiscard]] const ir::Op* spread_loop_within(const ir::Symbols& symbols, const ir::Op& outer);

/// What a counted loop gives when its guard ends it: which parameter each result is. Nothing unless
/// that is its only way out.
[[nodiscard]] std::optional<std::vector<int>> given_parameters(const ir::Op& loop,
                                                               const CountedLoop& counting);

/// The loop's body, without its guard, and with the counter as axis 0.
[[nodiscard]] ir::Region one_trip(const ir::Op& loop, const CountedLoop& counting);

/// The labels of the constructs inside a region.
[[nodiscard]] std::set<ir::Label> labels_in(const ir::Region& region);

/// Whether a region ends by leaving all of those, and so the loop that has them.
[[nodiscard]] bool ends_outside(const ir::Region& region, const std::set<ir::Label>& inside);

} // namespace bacon::analysis
