#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// How a sum of floats is kept.
enum class Sums : std::uint8_t {
    plain,       ///< For a short run, in registers.
    compensated, ///< With its rounding error beside it, for a device that may lack doubles.
    doubles,
};

/// The partial result of a `@reduce`, as a list of scalars. Where the operator has no known
/// identity, a flag comes along. Unless sums are plain, an empty one is all zero in memory.
class Partial {
  public:
    Partial(const ir::Symbols& symbols, const ir::Op& reduce, Sums sums);

    /// The same sum of `long`s, as one of `int`s. Nothing if it is no such sum.
    [[nodiscard]] std::optional<Partial> in_ints() const;

    /// The op that the operator is, where it is one op on one scalar.
    [[nodiscard]] std::optional<ir::Opcode> single_operator() const;
    [[nodiscard]] bool is_sum_of_one_type() const;
    [[nodiscard]] const std::vector<ir::Type>& types() const { return state_types; }
    [[nodiscard]] const std::vector<int>& offsets() const { return state_offsets; }
    [[nodiscard]] bool has_plain_operators() const { return !has_flag; }
    [[nodiscard]] bool sums_floats() const { return !float_sums.empty(); }
    [[nodiscard]] int bytes() const { return record_bytes; }

    [[nodiscard]] ir::Values empty(ir::Builder& builder) const;
    [[nodiscard]] ir::Values of(ir::Builder& builder, ir::Values data) const;
    [[nodiscard]] ir::Value is_present(ir::Builder& builder, const ir::Values& state) const;
    /// Requires: `more` is present.
    [[nodiscard]] ir::Values merged(ir::Builder& builder, const ir::Values& state,
                                    const ir::Values& more) const;
    /// The target's new scalars.
    [[nodiscard]] ir::Values applied(ir::Builder& builder, ir::Values target,
                                     const ir::Values& state) const;

    /// What the states of all lanes come to. Nothing unless each scalar has a plain operator.
    [[nodiscard]] std::optional<ir::Values> across_lanes(ir::Builder& builder,
                                                         ir::Values state) const;

    /// Turns a state into what memory holds, or back.
    [[nodiscard]] ir::Values toggled(ir::Builder& builder, ir::Values state) const;
    [[nodiscard]] ir::Values load(ir::Builder& builder, const ir::Address& record) const;
    void store(ir::Builder& builder, const ir::Address& record, const ir::Values& state) const;
    void merge_into(ir::Builder& builder, const ir::Address& record, const ir::Values& more) const;

  private:
    [[nodiscard]] ir::Combiner combiner_at(std::size_t scalar) const;
    void compensate(ir::Builder& builder, const ir::Values& state, const ir::Values& more,
                    ir::Values& sums) const;

    ir::Region combiner;
    ir::Label label;
    std::size_t scalars = 0;
    std::vector<ir::Opcode> operators; ///< For each scalar, if each is combined by one op alone.
    Sums kind;
    bool has_flag = false;
    std::vector<std::size_t> float_sums;
    std::vector<ir::Type> state_types;
    std::vector<int> state_offsets;
    int record_bytes = 0;
};

} // namespace bacon::passes
