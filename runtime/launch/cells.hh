// A few bytes that a call keeps on its device.
#pragma once

#include "launch/array_buffer.hh"

#include <map>

namespace Bacon::inline BACON_ABI::detail {

class Cells {
  public:
    explicit Cells(CallContext& context) : context(context) {}

    /// As `Call::cell`.
    [[nodiscard]] ArrayBuffer& at(int number, std::size_t bytes) {
        const std::int64_t size[] = {static_cast<std::int64_t>(bytes)};
        ArrayBuffer& cell =
            cells.try_emplace(number, context, "a total", Site{}, Extents(size, 1), Contents::any)
                .first->second;
        // From here on it is written in its turn, and never by the host.
        static_cast<void>(cell.on_device(Access::write));
        return cell;
    }

    /// Makes the next wait bring them all back, so that SETUP waits once for several totals.
    void want_all() {
        for (auto& [number, cell] : cells) context.queue().want(cell.for_device());
    }

  private:
    CallContext& context;
    std::map<int, ArrayBuffer> cells;
};

} // namespace Bacon::inline BACON_ABI::detail
