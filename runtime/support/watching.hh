// How the parts of `bacon run` tell `--watch` which files they depend on.
#pragma once

#include "support/environment.hh"

#include <string>
#include <tuple>
#include <unistd.h>

namespace Bacon::inline BACON_ABI::detail {

/// Holds the number of a pipe, which takes paths that each end with a zero byte.
inline constexpr const char* watcher_variable = "BACON_WATCHER";

/// The file need not exist. Without `--watch` this does nothing.
inline void tell_watcher(const std::string& path) {
    if (const std::string_view pipe = environment(watcher_variable); !pipe.empty())
        std::ignore = write(std::atoi(pipe.data()), path.c_str(), path.size() + 1);
}

} // namespace Bacon::inline BACON_ABI::detail
