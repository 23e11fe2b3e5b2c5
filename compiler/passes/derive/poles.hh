// A term whose seed is zero is dropped, since its slope may be NaN where nothing uses it. But zero
// times the infinite slope of a pole, as in `cos(sqrt(0))` or `cbrt(0 * 0 * 0)`, may come to any
// number. This finds where such a zero has to be told from one that means "no dependence".
#pragma once

#include "passes/derive/activity.hh"

namespace bacon::passes::derive {

class Poles {
  public:
    Poles(const Symbols& symbols, Scope scope, const Activity& activity);

    /// Whether the op has a pole by this operand, which varies and is not known to avoid it.
    [[nodiscard]] bool may_meet(const Op& op, std::size_t operand) const;

    /// Of a value or a memory: whether its derivative passes on to such an operand.
    [[nodiscard]] bool lie_after(auto place) const { return leading.has(place); }
    /// Whether its derivative has passed through such an op.
    [[nodiscard]] bool lie_before(auto place) const { return following.has(place); }

    /// Whether it lies between a pole and an op that is not linear in what the poles give. Anywhere
    /// else an adjoint of zero is safe: it is the factor of a number that is at least continuous.
    [[nodiscard]] bool watch(auto place) const {
        return following.has(place) && leading_to_bends.has(place);
    }

    /// Whether a tie should go to the op's last operand. A root cannot go below zero, so only its
    /// own side of `max(0, sqrt(x))` exists.
    [[nodiscard]] bool favour_last(const Op& op) const {
        return lie_before(op.operands.back()) && !lie_before(op.operands.front());
    }

    /// Whether a launch reads a watched array in a loop, be that its own or the host's.
    [[nodiscard]] bool watch_a_hot_array() const;

  private:
    enum class Sign { unknown, not_negative, positive };
    [[nodiscard]] Sign sign_of(Value value) const;
    [[nodiscard]] Sign sign_of(const Op& op) const;
    [[nodiscard]] bool bends(const Op& op, std::size_t operand) const;

    const Symbols& symbols;
    Scope scope;
    const Activity& activity;
    std::unordered_map<Value, Sign> signs;
    Activity::Reach leading, following, leading_to_bends;
};

} // namespace bacon::passes::derive
