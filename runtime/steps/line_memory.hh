// Memory for line buffers.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>
#include <memory>

namespace Bacon::inline BACON_ABI::detail {

/// A body takes a line buffer for its whole array, and a lane that is masked off may read anywhere
/// in that. So the memory has margins, which can be read, and which take no room until they are.
class LineMemory {
  public:
    LineMemory() = default;
    /// Throws `std::bad_alloc` if it cannot be had.
    LineMemory(std::size_t bytes, std::size_t margin);

    [[nodiscard]] char* start() const { return mapping->start + mapping->margin; }

  private:
    struct Mapping {
        char* start;
        std::size_t bytes, margin;
    };
    /// The latest is kept for the next call, which then touches no new page.
    struct Keep {
        void operator()(Mapping* mapping) const;
    };

    std::unique_ptr<Mapping, Keep> mapping;
};

} // namespace Bacon::inline BACON_ABI::detail
