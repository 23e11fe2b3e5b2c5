#pragma once

#include <map>
#include <string>

namespace bacon {

/// Texts that an editor holds, by absolute path. They are read in place of what is on the disk.
using UnsavedFiles = std::map<std::string, std::string>;

} // namespace bacon
