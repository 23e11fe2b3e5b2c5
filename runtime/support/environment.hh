#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdlib>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// Empty if the variable is not set.
inline std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

} // namespace Bacon::inline BACON_ABI::detail
