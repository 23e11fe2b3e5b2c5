#pragma once

#include "passes/derive/scatter.hh"

namespace bacon::passes::derive {

/// Where a launch leaves the values that its gathers need: an element for each instance.
struct SavedValues {
    std::map<Value, MemoryId> arrays;
    Values extents;

    /// Declares the array for a value, unless it has one.
    void add(Builder& builder, Value value);
    /// `point` begins with the instance's position.
    [[nodiscard]] Address place(Builder& builder, Value value, Values point) const;
};

/// A launch that scatters, as the code that replaces its sums sees it.
class Source {
  public:
    Source(Builder& builder, const Accesses& accesses, Values sizes, const SavedValues& saved)
        : accesses(accesses), sizes(std::move(sizes)), b(builder), saved(saved) {}

    const Accesses& accesses;
    const Values sizes; ///< Of its range, unfolded.

    /// These three emit the host's code.
    [[nodiscard]] Value on_host(Value invariant);
    [[nodiscard]] Value on_host(const analysis::Linear& invariant);
    /// The address of a sum, with its extents and fixed indices, and no others.
    [[nodiscard]] Address target_of(const Sum& sum);

    /// `rest` plus the multiples of the variables, but for one.
    [[nodiscard]] Value at(const Affine& sum, Value rest, const Values& point, int left_out = -1);
    [[nodiscard]] Value fetch(Value value, const Values& point);

  private:
    Builder& b;
    const SavedValues& saved;
    Substitution computed;
};

/// Fills in the indices that an address lacks.
[[nodiscard]] Address completed(Address target, const Values& indices);

/// A launch in which each instance collects all that some scatters add to one element.
struct Gather {
    std::vector<const Scatter*> scatters;
    std::vector<Slice> slices;
    Slice::Time time = Slice::Time::before;
    bool is_correlation = false; ///< If so, it has one scatter, for `emit_correlation`.

    /// Whether the scatter can share the launch.
    [[nodiscard]] bool has_room_for(const Scatter& scatter) const;
    void emit(Builder& builder, Source& source) const;
};

/// Whether the terms go to the taps of a window that slides along the launch's rows.
[[nodiscard]] bool is_correlation(const Accesses& accesses, const Scatter& scatter);
/// Emits a launch that adds them up along those rows. Requires: `is_correlation`.
void emit_correlation(Builder& builder, Source& source, const Scatter& scatter, const Slice& slice);

} // namespace bacon::passes::derive
