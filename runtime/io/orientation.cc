// The one tag is read here, since libexif would add to the link line of every host.
#include "io/orientation.hh"

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t orientation_tag = 0x0112, long_type = 4, entry_bytes = 12;

/// By the tag's value, from 1.
constexpr Orientation orientations[] = {
    {false, false, false}, {false, true, false}, {true, true, false}, {true, false, false},
    {false, false, true},  {true, false, true},  {true, true, true},  {false, true, true},
};

} // namespace

Orientation exif_orientation(std::string_view tiff) {
    const bool is_big_endian = tiff.starts_with("MM");
    if (!is_big_endian && !tiff.starts_with("II")) return {};
    const auto number_at = [&](std::size_t offset, std::size_t bytes) {
        std::size_t number = 0;
        for (std::size_t i = 0; i < bytes && offset + bytes <= tiff.size(); ++i)
            number = number << 8 | std::uint8_t(tiff[offset + (is_big_endian ? i : bytes - 1 - i)]);
        return number;
    };
    const std::size_t directory = number_at(4, 4), entries = number_at(directory, 2);
    for (std::size_t i = 0; i < entries; ++i) {
        const std::size_t entry = directory + 2 + i * entry_bytes;
        if (number_at(entry, 2) != orientation_tag) continue;
        const std::size_t value =
            number_at(entry + 8, number_at(entry + 2, 2) == long_type ? 4 : 2);
        if (value >= 1 && value <= std::size(orientations)) return orientations[value - 1];
    }
    return {};
}

Picture upright(Picture stored, Orientation orientation) {
    const auto [flips_rows, flips_cols, transposes] = orientation;
    if (!flips_rows && !flips_cols && !transposes) return stored;
    Picture turned(transposes ? stored.cols : stored.rows, transposes ? stored.rows : stored.cols,
                   stored.channels, stored.white);
    const std::size_t pixel_bytes = stored.sample_bytes() * stored.channels;
    for (int row = 0; row < stored.rows; ++row) {
        for (int col = 0; col < stored.cols; ++col) {
            int new_row = flips_rows ? stored.rows - 1 - row : row;
            int new_col = flips_cols ? stored.cols - 1 - col : col;
            if (transposes) std::swap(new_row, new_col);
            std::memcpy(turned.row(new_row) + new_col * pixel_bytes,
                        stored.row(row) + col * pixel_bytes, pixel_bytes);
        }
    }
    return turned;
}

} // namespace Bacon::inline BACON_ABI::detail
