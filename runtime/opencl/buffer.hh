// An array's side on the OpenCL device.
#pragma once

#include "opencl/device.hh"

namespace Bacon::inline BACON_ABI::detail {

class OpenClBuffer final : public DeviceBuffer {
  public:
    /// Stands on `host` if the device shares the host's memory.
    OpenClBuffer(const OpenClDevice& device, char* host, std::size_t bytes);

    void zero() override;
    void upload(const char* host, std::size_t bytes) override;
    void upload_now(const char* host, std::size_t offset, std::size_t bytes) override;
    void download(char* host, std::size_t offset, std::size_t bytes, Wait wait) override;

    [[nodiscard]] cl_mem handle() const { return buffer.get(); }

  private:
    cl_command_queue queue;
    std::size_t size;
    OwnedBuffer buffer;
};

[[nodiscard]] inline cl_mem handle_of(const DeviceBuffer& buffer) {
    return static_cast<const OpenClBuffer&>(buffer).handle();
}

/// Runs an OpenCL call that may claim device memory, again with an empty pool if it finds none.
template <class Attempt>
cl_int with_room(Attempt attempt) {
    const cl_int status = attempt();
    const bool is_full = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                         status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
    return is_full && drain_pool() ? attempt() : status;
}

} // namespace Bacon::inline BACON_ABI::detail
