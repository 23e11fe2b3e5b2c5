// Compiled code that is kept between runs. Nothing here fails: a broken cache only costs time.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

class CacheEntry {
  public:
    /// `key` is everything that the binary depends on. Each subfolder of the cache has a size limit
    /// of its own.
    CacheEntry(std::string_view subfolder, std::initializer_list<std::string_view> key);

    /// Only ever what `store` was given: a damaged binary may crash whoever loads it.
    [[nodiscard]] std::optional<std::string> load() const;
    /// Calls `binary`, which is slow, only if the folder can be written. Then removes the entries
    /// used longest ago until the rest fit in `limit` bytes.
    void store(const std::function<std::string()>& binary, std::uint64_t limit = 256 << 20) const;

    [[nodiscard]] const std::string& path() const { return file; } ///< Empty if there is no cache.

  private:
    [[nodiscard]] std::string header(std::string_view binary) const;

    std::string name;
    std::string file;
};

} // namespace Bacon::inline BACON_ABI::detail
