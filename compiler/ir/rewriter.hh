#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::ir {

/// Rebuilds a region op by op. A pass overrides `visit` for the ops that it changes.
class Rewriter : public Builder {
  public:
    using Builder::Builder;

    void run(Region& region) { region = rewritten(std::move(region)); }

  protected:
    /// Called with the op's operands already replaced.
    virtual void visit(Op op) { keep(std::move(op)); }

    /// Appends the op, with its regions rewritten.
    void keep(Op op);
    [[nodiscard]] Region rewritten(Region region);
    /// Visits the ops, into the open region.
    void splice(std::vector<Op> ops);
    /// Later uses of `old` become uses of `replacement`, which takes its name if it has none.
    void replace(Value old, Value replacement);
    void replace(const Values& old, const Values& replacements);
    [[nodiscard]] Value current(Value value) const;
    /// For an op whose regions are kept without being visited.
    void update_uses(Op& op) const;

  private:
    Values replacements;
};

/// Appends a copy of `region` as a block, to which its exits to `label` lead.
Values inline_region(Builder& builder, const Region& region, Label label, const Values& arguments);

} // namespace bacon::ir
