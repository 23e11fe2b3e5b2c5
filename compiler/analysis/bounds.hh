#pragma once

#include "analysis/formulas.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"

namespace bacon::analysis {

/// What has to be true of an instance for some claim about it to hold.
struct Conditions {
    std::set<Affine> facts;    ///< Each is at least zero.
    std::set<ir::Value> exact; ///< The sums and products that the facts keep from wrapping.

    void add(const Conditions& other);
};

/// What a check's condition comes to.
struct PassedCheck {
    ir::Value condition;
    bool truth;
    Conditions given;
};

/// Where a value lies, by the position of its instance. The ends are linear, so over a box of the
/// range they are at their widest in its corners. A clamp or a quotient has the same ends for
/// every instance: those of the whole range.
struct Interval {
    std::optional<Affine> low, high;
    Conditions given;
    bool is_per_instance = false; ///< It may not hold for an instance that has left a loop.

    [[nodiscard]] bool is_closed() const { return low && high; }
    void rely_on(const Interval& other);
};

/// The box of its array that an access touches: an interval for each index, slowest first.
using Footprint = std::vector<Interval>;

/// Bounds the integers of a body by formulas that the host could evaluate. It changes nothing.
class Bounds {
  public:
    /// `sizes` has one for each axis of the range.
    Bounds(const ir::Symbols& symbols, const ir::Region& body, const ir::Values& sizes);

    Strides strides;
    Formulas formulas;
    /// Whether an index on one side of a seam need be in range only for that side's instances.
    bool knows_seams = false;

    /// Visits each op of the body. Meanwhile the answers below know the loop counters around it.
    void for_each_op(const std::function<void(const ir::Op&)>& visit);

    [[nodiscard]] Interval interval(ir::Value value);
    [[nodiscard]] Footprint footprint(const ir::Op& access);

    // These give nothing if the claim cannot be bounded, or is sure to be false.

    /// `big - small >= margin`
    [[nodiscard]] std::optional<Conditions> for_order(ir::Value big, ir::Value small, int margin);
    /// `turns * size <= value < (turns + 1) * size`
    [[nodiscard]] std::optional<Conditions> for_between(Interval value, ir::Value size,
                                                        int turns = 0);
    /// `0 <= index < extent`, for every instance.
    [[nodiscard]] std::optional<Conditions> for_index(ir::Value index, ir::Value extent);
    /// Whether the op that is being visited is for only one side of a seam.
    [[nodiscard]] bool is_beside_a_seam() const { return !sides.empty(); }
    /// `(value & mask) == value`
    [[nodiscard]] std::optional<Conditions> for_keeping_bits(ir::Value value, ir::Value mask);
    /// The value lies in its interval.
    [[nodiscard]] std::optional<Conditions> for_holding(const Interval& interval) const {
        return simplified(interval.given);
    }
    /// A bool that is the same for all instances has this value.
    [[nodiscard]] std::optional<Conditions> for_truth(ir::Value condition, bool truth);
    /// The op is a test of an index, or a branch to a fault, and comes out well.
    [[nodiscard]] std::optional<PassedCheck> for_passing(const ir::Op& op);
    /// A loop's counter never wraps, and its length fits an `int`.
    [[nodiscard]] std::optional<Conditions> for_counting(const CountedLoop& loop);

  private:
    /// The instances that go one way at a seam.
    struct Side {
        int axis;
        bool is_before;
        ir::Value nearest; ///< The formula for the position next to the seam.
        Conditions given;
    };

    [[nodiscard]] std::optional<Side> side_of(const ir::Op& branch, bool truth);
    [[nodiscard]] std::optional<Conditions> for_index_on_this_side(ir::Value index,
                                                                   ir::Value extent);
    void visit(const ir::Region& region, const ir::Op* owner,
               const std::function<void(const ir::Op&)>& visitor);
    void bound_bookmarks(const ir::Op& loop, const CountedLoop& counting);
    void distrust_counters(ir::Value condition);
    [[nodiscard]] bool may_skip_an_end(const Linear& difference);
    [[nodiscard]] bool meets_limit(const CountedLoop& loop) const;
    [[nodiscard]] Interval counter_interval(const CountedLoop& loop);
    [[nodiscard]] Interval distance_to_counter(ir::Value from, ir::Value counter);
    [[nodiscard]] Interval derived(const ir::Op& op);
    [[nodiscard]] Interval sum(const Interval& a, const Interval& b, int sign);
    [[nodiscard]] Interval product(Interval a, Interval b);
    [[nodiscard]] Interval extreme(ir::Opcode code, const Interval& a, const Interval& b);
    [[nodiscard]] Interval quotient(Interval a, const Interval& b);
    [[nodiscard]] Interval modulo(const ir::Op& op);
    [[nodiscard]] Interval between(std::int64_t low, std::int64_t high);
    [[nodiscard]] bool is_invariant(const Interval& interval) const;
    void must_fit(Interval& interval, ir::Type type);
    [[nodiscard]] bool holds_in_any_range(const Affine& fact) const;
    [[nodiscard]] std::optional<Conditions> simplified(Conditions conditions) const;

    const ir::Symbols& symbols;
    const ir::Region& body;
    std::map<ir::Value, Interval> counters;
    std::map<ir::Value, CountedLoop> loops; ///< By their counters.
    std::vector<Side> sides;                ///< The innermost first, since it mostly says the most.
    std::unordered_map<ir::Value, Interval> memo;
};

} // namespace bacon::analysis
