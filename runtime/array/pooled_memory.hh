// Memory for arrays, and the pool that saves a call from faulting in fresh pages.
#pragma once

#include "array/device_memory.hh"

namespace Bacon::inline BACON_ABI::detail {

struct HostMemoryReleaser {
    std::size_t capacity = 0;
    std::size_t lead = 0; ///< How far it starts into what the system gave.
    bool is_mapped = false;
    void operator()(char* memory) const;
};

/// Host memory aligned for any vector, and the device buffer that goes with it.
struct Allocation {
    std::unique_ptr<char, HostMemoryReleaser> host;
    std::unique_ptr<DeviceBuffer> buffer; ///< Released before the memory that it may stand on.
    std::size_t buffer_bytes = 0;

    [[nodiscard]] std::size_t capacity() const { return host.get_deleter().capacity; }
};

/// Whether all of some memory will be touched. If not, it may be larger than the machine's.
enum class Occupancy { full, sparse };

/// An allocation on loan from the pool. No queued command may still use it when it is destroyed.
class PooledMemory {
  public:
    PooledMemory() = default;
    /// Is false if the memory cannot be had.
    explicit PooledMemory(std::size_t bytes, Occupancy occupancy = Occupancy::full);
    ~PooledMemory();
    PooledMemory(PooledMemory&&) = default;
    PooledMemory& operator=(PooledMemory&& other) noexcept;

    explicit operator bool() const { return host() != nullptr; }
    [[nodiscard]] char* host() const { return allocation.host.get(); }
    /// Whether the host memory came straight from the system, and so began as zeros.
    [[nodiscard]] bool began_zeroed() const { return fresh; }
    void note_used() { fresh = false; }
    /// Exactly as large as was asked for, so that a memory checker sees where it ends.
    [[nodiscard]] DeviceBuffer& buffer(const DeviceMemory& device);

  private:
    Allocation allocation;
    std::size_t bytes = 0;
    bool fresh = false;
};

/// Frees all that the pool holds, and says whether that was anything.
bool drain_pool();
[[nodiscard]] std::size_t pooled_bytes();
[[nodiscard]] std::size_t physical_memory_bytes();

} // namespace Bacon::inline BACON_ABI::detail
