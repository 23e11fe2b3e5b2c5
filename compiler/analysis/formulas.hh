#pragma once

#include "ir/algebra.hh"

#include <array>

namespace bacon::analysis {

/// A linear function of the range's axes, as `long`s: what multiplies each axis, and a constant.
using Affine = std::array<ir::Value, 4>;

/// Arithmetic on the host's values, kept apart from the kernel until some pass wants a result.
/// Equal formulas are one value.
class Formulas {
  public:
    /// `sizes` has one for each axis of the range.
    Formulas(ir::Symbols symbols, ir::Values sizes);
    Formulas(const Formulas&) = delete;
    Formulas& operator=(const Formulas&) = delete;

    /// Requires: the host can compute the value, which `definitions` define, and it is older than
    /// this.
    [[nodiscard]] ir::Value of_invariant(const ir::Definitions& definitions, ir::Value value);
    [[nodiscard]] ir::Value number(std::int64_t number);
    [[nodiscard]] ir::Value apply(ir::Opcode code, ir::Value a, ir::Value b);
    [[nodiscard]] std::optional<std::int64_t> integer(ir::Value formula) const {
        return symbols.integer(formula);
    }

    [[nodiscard]] Affine flat(ir::Value constant);
    [[nodiscard]] bool is_flat(const Affine& form) const;
    [[nodiscard]] Affine plus(Affine a, const Affine& b, int sign = 1);
    [[nodiscard]] Affine plus(const Affine& a, std::int64_t constant);
    [[nodiscard]] Affine times(Affine a, ir::Value factor);
    /// The form's least or greatest value over the whole range.
    [[nodiscard]] ir::Value extremum(const Affine& form, ir::Opcode which);

    /// Appends host code that computes a formula. `written` remembers what it has appended.
    [[nodiscard]] ir::Value write(ir::Builder& host, ir::Value formula,
                                  ir::Substitution& written) const;

  private:
    struct Scratch : ir::Algebra {
        explicit Scratch(ir::Symbols& symbols) : Algebra(symbols) { open_region(); }
        using Algebra::definition;
    };

    ir::Symbols symbols; ///< A copy, so a formula names the host's values as the kernel does.
    ir::Values sizes;
    Scratch scratch{symbols};
    ir::Substitution invariants;
};

} // namespace bacon::analysis
