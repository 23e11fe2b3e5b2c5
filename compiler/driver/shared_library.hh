// Plugins for architectures that Bacon has no machine code for. The system's compiler makes them.
#pragma once

#include <string>

namespace bacon::driver {

/// For a shell, without the files. As in make, `$CXX` and `$CXXFLAGS` are shell words.
[[nodiscard]] std::string library_command();

/// Gives the library's bytes.
[[nodiscard]] std::string compile_library(const std::string& source);

} // namespace bacon::driver
