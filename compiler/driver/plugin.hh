// A module as a shared object, for `bacon run`.
#pragma once

#include <string>

namespace bacon::driver {

/// The bytes that `$CXX` makes of `source`. They are cached, and a cache that is damaged or cannot
/// be written costs only time.
[[nodiscard]] std::string build_plugin(const std::string& source);

} // namespace bacon::driver
