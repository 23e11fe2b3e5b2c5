// What a launch prints: records on the device, which the host formats. See `PrintFormat`.
#pragma once

#include "device/device.hh"

namespace Bacon::inline BACON_ABI::detail {

class PrintBuffer {
  public:
    PrintBuffer(const KernelInfo& info, const Device& device, Queue& queue);

    /// For a launch that is about to be queued. An earlier one must have been waited for, and what
    /// it left unprinted is dropped.
    [[nodiscard]] BufferHandle emptied();
    /// After it is queued: makes the queue's next wait bring back how much it printed.
    void request_length() { queue.fetch(memory, 0, sizeof(Header), Wait::no); }
    /// After that wait: writes its lines to standard output, and warns if any were lost.
    void print(const PrintFormat* formats);

  private:
    struct Header {
        std::uint32_t capacity;
        std::uint32_t claimed;
    };

    const KernelInfo& info;
    const Device& device;
    Queue& queue;
    PooledMemory memory;
    Header empty{};
};

} // namespace Bacon::inline BACON_ABI::detail
