// What a launch prints: records on the device, which the host formats. See `PrintFormat`.
#pragma once

#include "array/pooled_memory.hh"

#include <Bacon/detail/Call.hh>

namespace Bacon::inline BACON_ABI::detail {

class PrintBuffer {
  public:
    PrintBuffer(const KernelInfo& info, const Device& device);

    /// For a launch that is about to be queued. What an earlier one left unprinted is dropped.
    [[nodiscard]] cl_mem emptied();
    /// After it is queued: makes the stream's next wait bring back how much it printed.
    void request_length() { download(0, sizeof(Header), CL_FALSE); }
    /// After that wait: writes its lines to standard output, and warns if any were lost.
    void print();

  private:
    struct Header {
        cl_uint capacity;
        cl_uint claimed;
    };

    void download(std::size_t offset, std::size_t bytes, cl_bool blocking);

    const KernelInfo& info;
    const Device& device;
    PooledMemory block;
    Header empty{};
};

} // namespace Bacon::inline BACON_ABI::detail
