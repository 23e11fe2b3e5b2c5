#pragma once

#include "passes/derive/gather.hh"

namespace bacon::passes::derive {

/// Where a gather slides a deep window over an adjoint, testing for the edges costs more than a
/// copy of that adjoint with zeros around it.
class Halo {
  public:
    /// Nothing unless the only term is that adjoint times a weight which the sliding does not move.
    [[nodiscard]] static std::optional<Halo> find(const Accesses& accesses, const Scatter& scatter,
                                                  const Slice& slice);

    /// Emits the copy. It takes a width for each of the launch's variables.
    void make(Builder& builder, Source& source, Values its_widths);

    /// The adjoint at a point, which may lie in the halo. Nothing for any other value.
    [[nodiscard]] Value read(Builder& builder, Value value, const Values& point) const;

  private:
    [[nodiscard]] Address place_of(Builder& builder, Values point) const;

    Value adjoint;
    const Op* load = nullptr; ///< That gives it, unless the launch saves it.
    std::vector<Affine> indices;
    Values widths;
    SavedValues copy;
};

} // namespace bacon::passes::derive
