#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// Finds what the members of a group can do once for all of them: the control flow around their
/// barriers, and the values that it needs. A member that returns or faults only drops out.
///
/// Nothing that the launch writes counts as the same for all. A race could make it differ, and a
/// member would then follow a branch whose condition, such as a check, does not hold for it.
class Lockstep {
  public:
    /// In `body`, `lane` ops give the member, and an exit to `end` ends it.
    Lockstep(const ir::Symbols& symbols, const ir::Region& body, ir::Label end);

    /// Whether the whole group goes through the construct together, and has to.
    [[nodiscard]] bool is_in_step(const ir::Op& construct) const;
    /// Whether the group can do this op once, given that the constructs around it are in step.
    [[nodiscard]] bool can_share(const ir::Op& op) const;
    [[nodiscard]] bool varies(ir::Value value) const { return varying.contains(value); }

  private:
    [[nodiscard]] bool steers_group(const ir::Op& construct) const;
    void visit(const ir::Region& region);
    void visit_unshared(const ir::Op& op);
    void merge(const ir::Values& targets, const ir::Values& sources);

    const ir::Symbols& symbols;
    ir::Label end;
    std::set<ir::MemoryId> written;
    std::set<ir::Label> in_step;
    std::set<ir::Value> varying;
    std::map<ir::Label, ir::Values> results;
};

} // namespace bacon::analysis
