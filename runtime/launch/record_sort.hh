// Puts a list's records, which instances pushed in any order, into serial order.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace Bacon::inline BACON_ABI::detail {

/// A key, which is never negative, and then the element, padded.
[[nodiscard]] constexpr std::size_t record_bytes(std::size_t element_bytes) {
    return sizeof(std::int64_t) + (element_bytes + 7) / 8 * 8;
}

/// Calls `action` with the size of an element, as a constant if it is a common one. Each copy is
/// then one instruction.
template <class Action>
void with_known_size(std::size_t bytes, const Action& action) {
    switch (bytes) {
    case 4: return action(std::integral_constant<std::size_t, 4>());
    case 8: return action(std::integral_constant<std::size_t, 8>());
    case 16: return action(std::integral_constant<std::size_t, 16>());
    default: return action(bytes);
    }
}

/// Writes the elements to `sorted` in the order of their keys, equal keys in the order given.
/// Overwrites `records`, and `spare`, which is as large.
void sort_records(char* records, char* spare, std::size_t count, std::size_t element_bytes,
                  char* sorted);

} // namespace Bacon::inline BACON_ABI::detail
