// A list's records where they stay on the device, which puts them in serial order itself.
#pragma once

#include "launch/array_buffer.hh"

namespace Bacon::inline BACON_ABI::detail {

class DeviceRecords {
  public:
    enum class Order {
        serial,
        by_slot ///< By the `int` that starts each element, and then serial.
    };

    /// Requires: `context.async()`.
    DeviceRecords(CallContext& context, std::size_t element_bytes);

    /// Keeps the first `kept`. This and what follows are false if the memory cannot be had.
    [[nodiscard]] bool reallocate(std::size_t capacity, std::size_t kept);
    [[nodiscard]] BufferHandle handle();
    /// Puts those up to `end` in order, before any that follow.
    [[nodiscard]] bool settle(std::size_t end);
    /// Gives a new array as many of the elements as it holds.
    [[nodiscard]] bool fill(ArrayBuffer& array, Order order);

  private:
    [[nodiscard]] std::shared_ptr<Storage> allocate(std::size_t bytes);
    [[nodiscard]] bool sort(std::size_t end, const std::shared_ptr<Storage>& elements, Order order);

    CallContext& context;
    AsyncQueue& queue;
    std::size_t element_bytes;
    std::size_t stride;
    std::shared_ptr<Storage> records;
    std::shared_ptr<Storage> settled; ///< The elements of the first few, in order.
    std::size_t settled_count = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
