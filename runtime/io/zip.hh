// Zip archives, through libzip. Every failure is a `Problem`.
#pragma once

#include "io/files.hh"

#include <span>
#include <vector>

struct zip;

namespace Bacon::inline BACON_ABI::detail {

class ZipReader {
  public:
    explicit ZipReader(const std::string& path);

    [[nodiscard]] std::vector<std::string> names() const;
    /// `use` must read all of the member with this number, whose checksum is then tested.
    void read(std::size_t member, const std::function<void(Input&)>& use) const;

  private:
    std::uint64_t file_bytes = 0;
    std::unique_ptr<zip, void (*)(zip*)> archive;
};

struct ZipMember {
    std::string name;
    std::vector<std::span<const std::byte>> pieces;
};

/// Compresses nothing.
void write_zip(std::span<const ZipMember> members, std::ostream& out);

} // namespace Bacon::inline BACON_ABI::detail
