#pragma once

#include "analysis/linear.hh"
#include "ir/algebra.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

/// A value that grows by a constant from each lane of a tile to the next, where `given` is true.
struct Ramp {
    ir::Value first;
    std::int64_t step = 0; ///< If not zero, the value is an `int` or a `uint`, and may wrap.
    ir::Value given;
};

/// Follows values through clamps, remainders and choices, on the guess that none of those comes to
/// its limit within the tile. It appends the scalar code that tests each guess.
class Ramps : public ir::Algebra {
  public:
    /// `strides` knows the first `analysed` values. What `later` defines is not there yet.
    Ramps(ir::Symbols& symbols, const analysis::Strides& strides, int analysed,
          const Layout& layout, const ir::Region& later);

    [[nodiscard]] std::optional<Ramp> of(ir::Value value);
    /// What shows that a bool has this value in every lane.
    [[nodiscard]] std::optional<ir::Value> proof_of(ir::Value condition, bool truth);
    [[nodiscard]] ir::Value in_lanes(const Ramp& ramp);

  private:
    [[nodiscard]] std::optional<Ramp> of_op(const ir::Op& op);
    [[nodiscard]] std::optional<Ramp> of_choice(const ir::Op& select);
    [[nodiscard]] std::optional<Ramp> of_moving(const ir::Op& op, Ramp a, const Ramp& b);
    [[nodiscard]] std::optional<Ramp> of_division(const ir::Op& op, Ramp a, const Ramp& b);
    [[nodiscard]] ir::Value on_firsts(const ir::Op& op, const std::vector<Ramp>& operands);
    [[nodiscard]] ir::Value in_lane(const Ramp& ramp, int lane);
    [[nodiscard]] ir::Value stays_in_type(const Ramp& ramp);
    [[nodiscard]] ir::Value is_below(const Ramp& a, const Ramp& b, bool may_tie);

    const analysis::Strides& strides;
    int analysed;
    int axis;
    int last_lane;
    ir::Definitions later;
    std::map<ir::Value, std::optional<Ramp>> found;
};

} // namespace bacon::passes
