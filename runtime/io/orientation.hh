// A camera stores its sensor's rows, and notes in EXIF how it was held.
#pragma once

#include "io/picture.hh"

namespace Bacon::inline BACON_ABI::detail {

/// What makes a stored picture upright: the flips first, and then the transposition.
struct Orientation {
    bool flips_rows = false;
    bool flips_cols = false;
    bool transposes = false;
};

/// From EXIF's TIFF structure. As in viewers, a missing or damaged tag means upright.
[[nodiscard]] Orientation exif_orientation(std::string_view tiff);

[[nodiscard]] Picture upright(Picture stored, Orientation orientation);

} // namespace Bacon::inline BACON_ABI::detail
