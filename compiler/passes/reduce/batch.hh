#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// A work-item's pushes to one list. They claim their slots together, since cores that take turns
/// at one counter spend their time passing its cache line about.
class Batch {
  public:
    /// Declares its variables.
    Batch(ir::Builder& builder, ir::MemoryId list);

    void push(ir::Builder& builder, ir::Value order, const ir::Op& push) const;
    void flush(ir::Builder& builder) const;

  private:
    ir::MemoryId list;
    int record_bytes;
    int capacity;
    ir::MemoryId records;
    ir::MemoryId length;
};

using Batches = std::map<ir::MemoryId, Batch>;

/// Whether a list's elements are small enough to wait in private memory.
[[nodiscard]] bool suits_batches(const ir::Memory& list);

/// Claims one slot, and fills it.
void push_directly(ir::Builder& builder, ir::Value order, const ir::Op& push);

} // namespace bacon::passes
