#pragma once

#include "passes/derive/scatter.hh"

namespace bacon::passes::derive {

/// Where a launch leaves the values that its gathers need: an element for each instance.
struct SavedValues {
    std::map<Value, MemoryId> arrays;
    Values extents;

    /// `point` begins with the instance's position.
    [[nodiscard]] Address place(Builder& builder, Value value, Values point) const;
};

/// A launch in which each instance collects all that some scatters add to one element.
struct Gather {
    std::vector<const Scatter*> scatters;
    std::vector<Slice> slices;
    Slice::Time time = Slice::Time::before;

    /// Whether the two can share a launch.
    [[nodiscard]] static bool go_together(const Scatter& a, const Scatter& b);
    /// Emits the host's code. `sizes` is the scattering launch's range, unfolded.
    void emit(Builder& builder, const Accesses& accesses, const Values& sizes,
              const SavedValues& saved) const;
};

} // namespace bacon::passes::derive
