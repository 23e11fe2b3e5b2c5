// Which memories a pointer, a reference or an array's handle may name.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// Whether the op's last operand is a memory's id.
[[nodiscard]] bool takes_pointer(const ir::Op& op);

struct Targets {
    std::set<ir::MemoryId> memories;
    bool may_be_null = false;
    bool is_traced = true; ///< If not, the id has been in memory, and so may be any that has.
};

/// Follows memory ids through selects and constructs.
class Pointees {
  public:
    Pointees(const ir::Symbols& symbols, const ir::Function& function);

    /// Of an op that takes a pointer.
    [[nodiscard]] Targets of(const ir::Op& op) const;
    /// Of any value, as far as it can be traced.
    [[nodiscard]] Targets of(ir::Value id) const;
    /// Of the handle of an array like `model`, or of a pointer if that has no rank.
    [[nodiscard]] Targets of(ir::Value id, const ir::Memory& model) const;

  private:
    void survey(const ir::Region& region);
    void merge(const ir::Values& targets, const ir::Values& sources);
    [[nodiscard]] Targets trace(ir::Values pending) const;

    const ir::Symbols& symbols;
    std::unordered_map<ir::Value, ir::MemoryId> ids;
    std::unordered_map<ir::Value, ir::Values> merges;
    std::unordered_map<ir::Label, ir::Values> results;
    ir::Values lost; ///< Those that go where they cannot be followed.
    std::set<ir::MemoryId> escaped;
    mutable std::unordered_map<ir::Value, Targets> known;
};

/// The memories that some op may reach through a pointer.
[[nodiscard]] std::set<ir::MemoryId> pointed_at(const ir::Symbols& symbols,
                                                const ir::Function& function);

} // namespace bacon::analysis
