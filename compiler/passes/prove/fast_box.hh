#pragma once

#include "analysis/bounds.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Has the host shrink the fast box until each fact that the fast body relies on is true.
class FastBox {
  public:
    FastBox(ir::Symbols& symbols, const Launch& launch, Host& host);

    analysis::Bounds bounds; ///< Of the fast body.

    /// Says whether their claim now holds in the box.
    bool require(const std::optional<analysis::Conditions>& conditions);
    /// Whether all of them have been required.
    [[nodiscard]] bool holds(const analysis::Conditions& conditions) const {
        return std::ranges::includes(required.facts, conditions.facts);
    }
    /// Whether a required fact says that this sum or product does not wrap.
    [[nodiscard]] bool is_exact(ir::Value value) const { return required.exact.contains(value); }

  private:
    Host& host;
    ir::Algebra builder;
    ir::Substitution written;
    analysis::Conditions required;
};

} // namespace bacon::passes
