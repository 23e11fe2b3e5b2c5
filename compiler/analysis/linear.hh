#pragma once

#include "analysis/dependence.hh"
#include "analysis/loops.hh"
#include "ir/builder.hh"

#include <array>

namespace bacon::analysis {

/// A constant extent up to this is like the components of a vector, more than like an axis.
inline constexpr int longest_short_axis = 4;

/// An integer as a sum of multiples of the axes and of other values. It holds modulo 2^32.
struct Linear {
    std::array<std::int64_t, 3> axes{};
    std::map<ir::Value, std::int64_t> terms;
    std::int64_t constant = 0;

    [[nodiscard]] Linear plus(const Linear& other, std::int64_t factor = 1) const;
    [[nodiscard]] bool is_constant() const { return terms.empty() && !has_axes(); }
    [[nodiscard]] bool has_axes() const { return axes != decltype(axes){}; }
    /// Whether it is the axis plus a constant.
    [[nodiscard]] bool follows(int axis) const;
    friend auto operator<=>(const Linear&, const Linear&) = default;
};

/// The form's value, as an `int`. Requires: its terms are in scope.
[[nodiscard]] ir::Value compute(ir::Builder& builder, const Linear& form);

/// How the integers of a region move along each axis.
class Strides {
  public:
    Strides(const ir::Symbols& symbols, const ir::Region& region);

    ir::Definitions definitions;
    Dependence dependence;

    [[nodiscard]] const Linear& form(ir::Value value) const;
    /// Of two values. `(i + 1) * n` and `i * n` are `n` apart.
    [[nodiscard]] Linear difference(ir::Value a, ir::Value b) const;
    /// How much the value grows with each step along the axis, if that is a constant.
    [[nodiscard]] std::optional<std::int64_t> stride(ir::Value value, int axis) const;
    /// The same for an address, in bytes.
    [[nodiscard]] std::optional<std::int64_t> stride(const ir::Address& address, int axis) const;
    /// Whether the last index mostly grows by one or less along the axis, as `$col / 2` does.
    [[nodiscard]] bool is_nearby(const ir::Address& address, int axis) const;

    /// Whether a value mostly does.
    [[nodiscard]] bool creeps(ir::Value value, int axis, int depth = 12) const;
    /// Whether it grows by just one, but for clamps and remainders by what is not a constant.
    [[nodiscard]] bool mostly_follows(ir::Value value, int axis, int depth = 6) const;
    /// Whether it is sure to creep, unless it wraps.
    [[nodiscard]] bool only_creeps(ir::Value index, int axis) const;

  private:
    [[nodiscard]] std::optional<std::int64_t> stride_of_choice(ir::Value value, int axis) const;
    [[nodiscard]] bool mostly_stays(ir::Value value, int axis, int depth = 4) const;
    [[nodiscard]] std::optional<Linear> expand(const ir::Op& op) const;

    const ir::Symbols& symbols;
    ir::Substitution starts; ///< Of the loop parameters that all instances move alike.
    mutable std::unordered_map<ir::Value, Linear> forms;
    mutable std::map<std::pair<ir::Value, int>, std::optional<std::int64_t>> strides_of_choices;
};

/// Whether a loop's ends move along the axis by a trip at a time, while at least one of them stays
/// put, or does so for part of the way.
[[nodiscard]] bool is_triangular(const Strides& strides, const CountedLoop& loop, int axis);

/// For a branch that cuts the range in two across an axis, and loads on both sides, as
/// `$col < half ? a[$col + half] : a[$col - half]` does: that axis.
[[nodiscard]] std::optional<int> seam_of(const Strides& strides, const ir::Op& branch);

} // namespace bacon::analysis
