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

/// Bytes that are read in order.
class Input {
  public:
    /// Gives fewer than `bytes` only at the end.
    [[nodiscard]] virtual std::size_t read(void* into, std::size_t bytes) = 0;
    /// Nothing for a pipe.
    [[nodiscard]] virtual std::optional<std::uint64_t> bytes_left() const = 0;

  protected:
    ~Input() = default;
};

class InputFile final : public Input {
  public:
    static constexpr std::size_t chunk_bytes = 1 << 16; ///< A good amount to read at once.

    explicit InputFile(const std::string& path);

    [[nodiscard]] std::size_t read(void* into, std::size_t bytes) override;
    [[nodiscard]] std::string read_rest();
    [[nodiscard]] std::optional<std::uint64_t> bytes_left() const override;

  private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
};

void require_writable(const std::string& path);

/// Gives `path` what `write` writes. If that fails or is interrupted, the old file is as it was.
void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write);

} // namespace Bacon::inline BACON_ABI::detail
