#pragma once

#include "analysis/linear.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

/// Guesses the time that eight instances of a body take, with lanes along a given axis and without.
class Estimate {
  public:
    struct Cost {
        double in_lanes = 0; ///< Of what runs in vectors.
        double per_lane = 0; ///< Of what lanes run one after another.
        double scalar = 0;   ///< Of the whole, with no vectors at all.

        [[nodiscard]] double vector() const { return in_lanes + per_lane; }
        void add(const Cost& part, double times);
    };

    Estimate(const ir::Symbols& symbols, const Launch& launch, const Reductions& reductions,
             const analysis::Strides& strides, int lane_axis, int inner_axis);

    [[nodiscard]] Cost of(const ir::Region& region, bool is_in_loop = false);
    [[nodiscard]] Cost of_op(const ir::Op& op, bool is_in_loop);
    [[nodiscard]] Cost of_loop(const ir::Op& loop);
    /// Gives each op its share of the whole. Requires: `of` has found the `per_lane_loops`.
    using Visitor = std::function<void(const ir::Op&, double)>;
    void for_each_cost(const ir::Region& region, double times, bool in_lanes, const Visitor& visit);
    [[nodiscard]] bool diverges(const ir::Op& construct) const;
    /// Whether it is a branch that is skipped unless some lane wants it, and then costs them all.
    [[nodiscard]] bool is_rare_work(const ir::Op& op) const;
    /// Whether lanes leave it at different trips, by a `break` or by a helper's `return`.
    [[nodiscard]] bool loses_lanes(const ir::Op& loop) const;
    /// Whether neighbouring lanes' places are neighbours, or at least close.
    /// Whether the slot moves along $col, and yet no axis keeps the blocks' slots apart.
    [[nodiscard]] bool overlaps(const ir::Op& reduce) const;
    [[nodiscard]] bool is_dense(const ir::Op& access) const;
    /// Whether they are in most tiles, since only a clamp or a remainder stands in the way.
    [[nodiscard]] bool is_mostly_dense(const ir::Op& access) const;
    /// Whether they mostly lie in one short stretch of a row.
    [[nodiscard]] bool is_nearby(const ir::Op& access) const;
    [[nodiscard]] bool is_placed_by_data(const ir::Op& access) const;
    /// The bytes of the table in registers from which they pick, or 0.
    [[nodiscard]] int table_bytes(const ir::Op& access) const;
    [[nodiscard]] bool has_window(const ir::Op& access) const;
    /// An axis along which a gathered load takes whole elements that follow one another.
    [[nodiscard]] std::optional<int> turning_axis(const ir::Op& access) const;
    /// Whether no two instances use the same element, so that no cache helps.
    [[nodiscard]] bool streams(const ir::Op& access) const;
    /// Whether each trip of the loop takes the next scalar of a row, with no check.
    [[nodiscard]] bool moves_along_row(const ir::Op& access, const ir::Op& loop) const;
    /// Whether a load would fetch the same again, each time that a loop around this one ran it.
    [[nodiscard]] bool depends_only_on(const ir::Op& access, const ir::Op& loop) const;

    bool can_turn = false;            ///< Whether a tile may have rows along a `turning_axis`.
    bool lanes_are_trips = false;     ///< Of one instance's loop, so that they share its variables.
    std::vector<const ir::Op*> loops; ///< Around the op that is being weighed.
    std::set<ir::Label> per_lane_loops; ///< Those met so far in which vectors lose.

  private:
    [[nodiscard]] bool is_coherent(ir::Value condition) const;
    [[nodiscard]] Cost of_branch(const ir::Op& branch, bool is_in_loop);
    [[nodiscard]] Cost of_access(const ir::Op& access, bool is_in_loop) const;
    [[nodiscard]] Cost of_reduce(const ir::Op& reduce) const;
    [[nodiscard]] bool is_evenly_spaced(const ir::Op& access) const;
    [[nodiscard]] bool is_always_reached(const ir::Op& loop) const;
    [[nodiscard]] int loads_chased(const ir::Op& loop) const;
    [[nodiscard]] bool shares_variable_with_per_lane_loop(const ir::Op& loop) const;
    [[nodiscard]] std::int64_t bytes_moved(const ir::Op& access) const;
    [[nodiscard]] bool varies(const ir::Op& op, int axis) const;

    const ir::Symbols& symbols;
    const Launch& launch;
    const Reductions& reductions;
    const analysis::Strides& strides;
    int lane_axis;
    int inner_axis;
};

} // namespace bacon::passes
