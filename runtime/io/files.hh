// Reading and replacing files.
#pragma once

#include "io/problem.hh"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>

namespace Bacon::inline BACON_ABI::detail {

/// With its dot, in lower case.
[[nodiscard]] std::string extension_of(const std::string& path);

class InputFile {
  public:
    static constexpr std::size_t chunk_bytes = 1 << 16; ///< A good amount to read at once.

    explicit InputFile(const std::string& path);

    /// Gives fewer than `bytes` only at the end of the file.
    [[nodiscard]] std::size_t read(void* into, std::size_t bytes);
    [[nodiscard]] std::string read_rest();
    /// Nothing for a pipe.
    [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

  private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
};

void require_writable(const std::string& path);

/// Gives `path` what `write` writes. If that fails or is interrupted, the old file is as it was.
void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write);

} // namespace Bacon::inline BACON_ABI::detail
