#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// The partial result of a `@reduce`, as a list of scalars that is empty when they are all zero.
/// Where zero is not the operator's identity, a flag comes along. A sum of floats carries its
/// rounding error too, so that it stays accurate however long it runs.
class Partial {
  public:
    Partial(const ir::Symbols& symbols, const ir::Op& reduce);

    /// The op that the operator is, where it is one op on one scalar.
    [[nodiscard]] std::optional<ir::Opcode> single_operator() const;
    [[nodiscard]] const std::vector<ir::Type>& types() const { return state_types; }
    [[nodiscard]] const std::vector<int>& offsets() const { return state_offsets; }
    [[nodiscard]] int bytes() const { return record_bytes; }

    [[nodiscard]] ir::Values empty(ir::Builder& builder) const;
    [[nodiscard]] ir::Values of(ir::Builder& builder, ir::Values data) const;
    [[nodiscard]] ir::Value is_present(ir::Builder& builder, const ir::Values& state) const;
    /// Requires: `more` is present. A short run of sums can do without `tracks_error`.
    [[nodiscard]] ir::Values merged(ir::Builder& builder, const ir::Values& state,
                                    const ir::Values& more, bool tracks_error = true) const;
    /// The target's new scalars.
    [[nodiscard]] ir::Values applied(ir::Builder& builder, ir::Values target,
                                     const ir::Values& state) const;

    [[nodiscard]] ir::Values load(ir::Builder& builder, const ir::Address& record) const;
    void store(ir::Builder& builder, const ir::Address& record, const ir::Values& state) const;
    void merge_into(ir::Builder& builder, const ir::Address& record, const ir::Values& more,
                    bool tracks_error = true) const;

  private:
    ir::Region combiner;
    ir::Label label;
    std::size_t scalars = 0;
    std::vector<ir::Opcode> operators; ///< For each scalar, if each is combined by one op alone.
    bool has_flag = false;
    std::vector<std::size_t> float_sums;
    std::vector<ir::Type> state_types;
    std::vector<int> state_offsets;
    int record_bytes = 0;
};

} // namespace bacon::passes
