#pragma once

#include "support/linked_code.hh"

#include <memory>

namespace Bacon::inline BACON_ABI::detail {

/// Code that is ready to run, for as long as this lives.
class LoadedCode {
  public:
    explicit LoadedCode(const LinkedCode& linked);
    ~LoadedCode();
    LoadedCode(const LoadedCode&) = delete;
    LoadedCode& operator=(const LoadedCode&) = delete;

    [[nodiscard]] const void* root() const { return pages.get() + root_offset; }

  private:
    struct Unmap {
        std::size_t bytes;
        void operator()(char* start) const;
    };

    std::unique_ptr<char, Unmap> pages;
    std::uint64_t root_offset;
    std::uint64_t frames_offset;
};

} // namespace Bacon::inline BACON_ABI::detail
