#pragma once

#include <Bacon/detail/Lighting.hh>

#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// What makes one light likelier than another, as in kernels.
template <class Light>
[[nodiscard]] double brightness(const Light& light) {
    return double{light.x} + light.y + light.z;
}

/// An alias table that gives each index as often as its weight says. Those of no weight take no
/// cell, so that the table is empty if all are such.
[[nodiscard]] std::vector<Choice> choices_among(std::span<const double> weights);

} // namespace Bacon::inline BACON_ABI::detail
