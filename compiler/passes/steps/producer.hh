// What decides whether a launch's results can be made at another time, or in another place.
#pragma once

#include "analysis/linear.hh"
#include "analysis/loops.hh"

namespace bacon::passes {

/// An index that is an axis of the range plus a constant, or else has no axis.
struct OwnIndex {
    std::optional<int> axis;
    std::int64_t shift = 0;

    friend bool operator==(const OwnIndex&, const OwnIndex&) = default;
};

/// For each array that a body writes, the indices on which all of its accesses agree.
using OwnIndices = std::map<ir::MemoryId, std::vector<OwnIndex>>;

[[nodiscard]] OwnIndices own_indices(const ir::Symbols& symbols, const analysis::Strides& strides,
                                     const ir::Region& body);

/// A loop that ends once its counter has passed a limit.
[[nodiscard]] std::optional<analysis::CountedLoop> limited(const ir::Symbols& symbols,
                                                           const ir::Op& loop);

/// What a body does besides storing to arrays, if anything, as `--explain` words it.
[[nodiscard]] const char* other_effect(const ir::Symbols& symbols, const ir::Region& body);

/// The arrays that a body accesses otherwise than by their own names and all their indices.
[[nodiscard]] std::set<ir::MemoryId> arrays_behind_pointers(const ir::Symbols& symbols,
                                                            const ir::Region& body);

/// An alternative of a launch may have spelt its faults out already.
[[nodiscard]] bool is_fault(const ir::Op& op);

/// Of a branch: the side that can only end in a fault.
[[nodiscard]] std::optional<int> faulting_side(const ir::Op& op);

/// The launches in one region of host code, and how its arrays pass between them.
class Dataflow {
  public:
    Dataflow(const ir::Symbols& symbols, const ir::Region& region);

    /// An array that the region declares. All are places among its ops.
    struct Array {
        std::size_t declaration = 0;
        std::vector<std::size_t> writers, readers; ///< Launches. A reader does not write.
        std::vector<std::size_t> others;

        /// Whether one launch makes it, and only later ones see it.
        [[nodiscard]] bool is_intermediate() const {
            return others.empty() && writers.size() == 1 && !readers.empty() &&
                   writers.front() < readers.front();
        }
    };

    std::map<ir::MemoryId, Array> arrays;
    std::vector<std::set<ir::MemoryId>> used,
        written; ///< By each op, with the aliases of what it writes.
};

} // namespace bacon::passes
