// Arrays that an instance chooses among, and reaches by their addresses.
#pragma once

#include "analysis/pointees.hh"
#include "ir/builder.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

/// A memory that is in scope, and its extents.
using Scope = std::map<ir::MemoryId, ir::Values>;

/// Gives every memory whose id is taken its `id`, the arrays first so that tables by id are short.
void number_memories(ir::Symbols& symbols, const ir::Function& function);

/// Serves the pointers of one launch.
class Choices {
  public:
    /// `scope` is the host's, at the launch.
    Choices(ir::Builder& builder, const analysis::Pointees& pointees, const ir::Op& launch,
            const Scope& scope, ByAddress which);

    /// Takes from `targets` the arrays that the access had better reach by address, and gives the
    /// memory that stands for them, if there are any.
    [[nodiscard]] ir::MemoryId take_arrays(const ir::Op& access, std::set<ir::MemoryId>& targets);

    /// The same for a `byte_size`, of which it gives the answer for those arrays and 0 for others.
    [[nodiscard]] ir::Value take_sizes(ir::Value id, std::set<ir::MemoryId>& targets);

    /// What must run before the rest of the instance.
    [[nodiscard]] ir::Region prologue();

  private:
    using Arrays = std::vector<ir::MemoryId>;

    [[nodiscard]] Arrays arrays_among(const std::set<ir::MemoryId>& targets) const;

    ir::Builder& b;
    Scope arrays;
    ByAddress which;
    std::map<Arrays, int> accesses;
    std::set<ir::MemoryId> written;
    std::map<Arrays, ir::MemoryId> stand_ins;
    ir::MemoryId sizes;
    int id_limit = 1;
};

} // namespace bacon::passes
