#pragma once

#include <Bacon/detail/Version.hh>

#include <initializer_list>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

inline constexpr std::size_t digest_length = 32;

/// A 128-bit hash, in hexadecimal. It also depends on where each part ends.
[[nodiscard]] std::string digest(std::initializer_list<std::string_view> parts);

} // namespace Bacon::inline BACON_ABI::detail
