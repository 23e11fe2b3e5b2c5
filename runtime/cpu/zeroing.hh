// Clears new arrays on all cores, since one would take as long as many a kernel.
#pragma once

#include "array/storage.hh"

#include <array>

namespace Bacon::inline BACON_ABI::detail {

/// A box in a dense array of three dimensions, slowest first. The last counts bytes.
struct BoxOfBytes {
    std::array<std::size_t, 3> sizes;
    std::array<std::size_t, 3> begin{};
    std::array<std::size_t, 3> end{};
};

/// If the storage is still known to be zero, makes it so outside the box, and leaves the rest.
void zero_around(Storage& storage, const BoxOfBytes& box);
/// Clears those of an array's bytes from `first` up to `end` that lie outside the box.
void zero_around(char* start, const BoxOfBytes& box, std::size_t first, std::size_t end);

} // namespace Bacon::inline BACON_ABI::detail
