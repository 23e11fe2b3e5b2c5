#pragma once

#include "scene/formats/gltf_file.hh"

namespace Bacon::inline BACON_ABI::detail {

/// The numbers of an accessor, whose elements must have `width` each.
[[nodiscard]] std::vector<double> numbers_of_accessor(const GltfFile& file, int index, int width);

} // namespace Bacon::inline BACON_ABI::detail
