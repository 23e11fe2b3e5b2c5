// What .npz takes from .npy.
#pragma once

#include "io/files.hh"
#include "io/number_array.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Requires: `has_only_numbers`.
void read_npy_from(Input& file, const TypeInfo& type, void* object);

/// All that comes before the numbers.
[[nodiscard]] std::string npy_header(const NumberLayout& numbers);

} // namespace Bacon::inline BACON_ABI::detail
