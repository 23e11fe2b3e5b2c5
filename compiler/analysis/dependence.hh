#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// A set of the range's axes: bit 0 is $col.
using Axes = unsigned;
constexpr Axes all_axes = 7;

[[nodiscard]] constexpr Axes only(std::int64_t axis) { return 1U << axis; }

/// Along which axes each value of a region may differ between instances that compute it together.
/// The sources are `axis` and `lane` ops, and whatever one instance keeps to itself.
class Dependence {
  public:
    Dependence(const ir::Symbols& symbols, const ir::Region& region);

    [[nodiscard]] Axes of(ir::Value value) const;
    [[nodiscard]] Axes of(const ir::Values& values) const;
    /// What the op's operands, mask and results depend on.
    [[nodiscard]] Axes of(const ir::Op& op) const;
    template <class Some>
    [[nodiscard]] bool varies(const Some& some, int axis) const {
        return (of(some) & only(axis)) != 0;
    }
    /// Along which axes instances that enter a construct together may leave it apart.
    [[nodiscard]] Axes divergence(ir::Label label) const;

  private:
    void visit(const ir::Region& region);
    void visit_exit(const ir::Op& exit);
    [[nodiscard]] Axes source(const ir::Op& op) const;
    void raise(Axes& axes, Axes more);
    void raise(const ir::Values& targets, const ir::Values& sources, Axes more);

    const ir::Symbols& symbols;
    std::vector<Axes> values;
    std::unordered_map<ir::Label, Axes> divergences;
    std::vector<const ir::Op*> enclosing;
    bool changed = true;
};

} // namespace bacon::analysis
