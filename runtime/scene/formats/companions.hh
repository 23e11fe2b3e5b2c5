// The files that a scene's file names.
#pragma once

#include "io/problem.hh"
#include "scene/textures.hh"

#include <filesystem>
#include <map>

namespace Bacon::inline BACON_ABI::detail {

/// The plain file that `name` means, in a file of `folder`. It may have been written on Windows,
/// where letter case does not count. Throws a `Problem` that calls it a `role` if it is a URL, or
/// there is no such file.
[[nodiscard]] std::filesystem::path find_companion(const std::filesystem::path& folder,
                                                   const std::string& name, const char* role);

/// Runs `work`, and puts `place` before the cause of its `Problem` or `Error`.
void within(const std::string& place, const std::function<void()>& work);

/// Reads each file once.
class TextureFiles {
  public:
    [[nodiscard]] Texture load(const std::filesystem::path& folder, const std::string& name,
                               Encoding encoding);

  private:
    std::map<std::pair<std::filesystem::path, Encoding>, Texture> loaded;
};

} // namespace Bacon::inline BACON_ABI::detail
