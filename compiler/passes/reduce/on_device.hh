// How the simt variant finishes a `@reduce` without the host.
#pragma once

#include "ir/program.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

/// Fills in the `totals` of as many targets as a group's local memory has room for.
void find_totals(const ir::Symbols& symbols, const Launch& launch, Reductions& reductions);

/// A work-item's partial results for the `totals`. They stay in registers until its group combines
/// them, so that a target has a copy for each group, and not for each work-item.
class Totals {
  public:
    /// Declares its variables.
    Totals(ir::Builder& builder, const Reductions& reductions);

    /// False if that slot is not one of them.
    [[nodiscard]] ir::MemoryId variable_for(const Reduction& reduction, ir::Value slot) const;
    /// All of a group's work-items must come here.
    void flush(const ir::Function& general, ir::Value copy) const;

  private:
    struct Total {
        const Reduction* reduction;
        ir::Value slot;
        ir::MemoryId own;
        ir::MemoryId shared; ///< Has one for each work-item.
    };

    ir::Builder& b;
    std::vector<Total> totals;
};

/// Halves a power of two of `members`, again and again, until the first has all that they had.
/// `take` merges the results of the member that it is given into this one's.
void combine_in_group(ir::Builder& builder, ir::Value member, ir::Value members,
                      const std::function<void(ir::Value)>& take);

/// Has the host leave the merging of copies to a device that can do it, and gives the launch for
/// that, whose work-item is not yet lowered. Requires: `combine_reductions`.
[[nodiscard]] ir::CompiledLaunch merge_on_device(ir::Symbols& symbols, const Launch& launch,
                                                 const Reductions& reductions, Host& host);

} // namespace bacon::passes
