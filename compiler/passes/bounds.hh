#pragma once

#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "passes/algebra.hh"
#include "passes/plan.hh"

namespace bacon::passes {

/// Bounds the integers of the fast body by formulas that the host evaluates. A bound holds only
/// given some facts; the host shrinks the fast box until each fact that was relied on is true.
class Bounds {
  public:
    Bounds(ir::Kernel& kernel, Plan& plan);

    analysis::Strides strides;

    /// Visits each op of the fast body, with the loop counters around it known.
    void for_each_op(const std::function<void(const ir::Op&)>& visit);

    /// Has the host make sure that `big - small >= margin`, if both can be bounded.
    bool require_order(ir::Value big, ir::Value small, int margin);
    /// The same for `low * size <= value < (low + 1) * size`.
    bool require_between(ir::Value value, ir::Value size, int low = 0);
    /// The same for a loop's counter never wrapping, and its length fitting an `int`.
    bool require_counted(const analysis::CountedLoop& loop);

    /// Whether the value's bounds hold also for instances that have left a loop around it.
    [[nodiscard]] bool holds_for_all(ir::Value value) { return !interval(value).is_per_instance; }
    /// Whether a fact that was relied on says that this sum or product does not wrap.
    [[nodiscard]] bool is_exact(ir::Value value) const { return exact.contains(value); }

  private:
    /// `long`s on the host: what multiplies each axis, and a constant.
    using Affine = std::array<ir::Value, 4>;

    struct Interval {
        std::optional<Affine> low, high;
        std::set<Affine> facts; ///< Each is at least zero.
        std::set<ir::Value> exact;
        bool is_per_instance = false;

        [[nodiscard]] bool is_closed() const { return low && high; }
        void rely_on(const Interval& other);
    };

    void visit(const ir::Region& region, const ir::Op* owner,
               const std::function<void(const ir::Op&)>& visitor);
    void distrust_counters(ir::Value condition);
    [[nodiscard]] Interval counter_interval(const analysis::CountedLoop& loop);
    [[nodiscard]] Interval interval(ir::Value value);
    [[nodiscard]] Interval derived(const ir::Op& op);
    [[nodiscard]] Interval sum(const Interval& a, const Interval& b, int sign);
    [[nodiscard]] Interval product(Interval a, Interval b);
    [[nodiscard]] Interval extreme(ir::Opcode code, const Interval& a, const Interval& b);
    [[nodiscard]] Interval quotient(Interval a, const Interval& b);
    [[nodiscard]] Interval modulo(const ir::Op& op);
    [[nodiscard]] Interval exactly(const Affine& form) { return {form, form}; }
    void must_fit(Interval& interval, ir::Type type);
    [[nodiscard]] bool holds_in_any_range(const Affine& fact) const;
    bool commit(const Interval& interval);

    [[nodiscard]] ir::Value wide(std::int64_t number) {
        return host.integer(number, ir::Scalar::i64);
    }
    [[nodiscard]] Affine constant(ir::Value value) { return {wide(0), wide(0), wide(0), value}; }
    [[nodiscard]] Affine plus(Affine a, const Affine& b, int sign = 1);
    [[nodiscard]] Affine plus(const Affine& a, std::int64_t number);
    [[nodiscard]] Affine times(Affine a, ir::Value factor);
    [[nodiscard]] bool is_flat(const Affine& form) { return form == constant(form[3]); }
    /// The form's least or greatest value over the whole range.
    [[nodiscard]] ir::Value extremum(const Affine& form, ir::Opcode which);

    ir::Kernel& kernel;
    Plan& plan;
    Algebra host;
    ir::Substitution on_host;
    std::map<ir::Value, Interval> counters;
    std::unordered_map<ir::Value, Interval> memo;
    std::set<Affine> required;
    std::set<ir::Value> exact;
};

} // namespace bacon::passes
