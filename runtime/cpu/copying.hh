#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>

namespace Bacon::inline BACON_ABI::detail {

/// `memcpy`, on as many cores as that is worth.
void copy_bytes(char* to, const char* from, std::size_t bytes);

} // namespace Bacon::inline BACON_ABI::detail
