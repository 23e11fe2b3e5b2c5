#pragma once

#include <Bacon/detail/Version.hh>

#include <algorithm>
#include <array>
#include <bit>

namespace Bacon::inline BACON_ABI::detail {

/// The number that a file has at `bytes`, in its own order.
template <class T>
[[nodiscard]] T number_at(const char* bytes, std::endian order) {
    std::array<char, sizeof(T)> own{};
    std::copy_n(bytes, sizeof(T), own.begin());
    if (order != std::endian::native) std::ranges::reverse(own);
    return std::bit_cast<T>(own);
}

} // namespace Bacon::inline BACON_ABI::detail
