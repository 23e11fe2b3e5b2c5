// The bytes behind an array's handles, on the host and on the device.
#pragma once

#include "array/extents.hh"
#include "array/pooled_memory.hh"

#include <Bacon/Error.hh>
#include <Bacon/detail/Call.hh>

#include <functional>
#include <mutex>
#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// Moves its contents to whichever side asks, if they are not there already.
///
/// A device that shares the host's memory gets the same commands as one that does not. OpenCL asks
/// for them, since it lets a driver keep a copy; a driver that keeps none moves nothing.
class Storage : public HostSide {
  public:
    /// Null if the memory cannot be had. `bytes` is not zero.
    [[nodiscard]] static std::shared_ptr<Storage> allocate(std::size_t bytes, Contents contents,
                                                           Occupancy occupancy = Occupancy::full);
    [[nodiscard]] static std::shared_ptr<Storage> borrow(void* memory, std::size_t bytes);
    /// A copy that reads `original` until it is first written. `original` must never change.
    [[nodiscard]] static std::shared_ptr<Storage> lazy_copy(std::shared_ptr<Storage> original);

    /// Makes it as good as new. Requires: it came from `allocate`, and nothing else has it.
    void renew(Contents contents);

    /// The same while queued commands still use it, which the host's side must not race with.
    void renew_on_device(Contents contents);

    /// Gives a lazy copy bytes of its own. Does nothing to any other storage.
    void finish_copy();

    [[nodiscard]] std::size_t size() const { return bytes; }
    [[nodiscard]] bool is_borrowed() const { return borrowed; }
    [[nodiscard]] bool is_only_on_device() const { return current == on_device; }
    [[nodiscard]] bool is_on_host() const { return (current & on_host) != 0; }
    [[nodiscard]] bool is_on_device() const { return (current & on_device) != 0 && device_side; }
    /// Whether neither side has been given any contents yet.
    [[nodiscard]] bool is_blank() const {
        return current == neither || (current == on_both && !device_side && !original);
    }
    [[nodiscard]] bool can_be_renewed() const { return !borrowed && !original; }
    [[nodiscard]] bool is_known_zero() const { return current == neither; }
    [[nodiscard]] bool began_zeroed() const { return pooled.began_zeroed(); }
    [[nodiscard]] bool overlaps(const Storage& other) const;

    /// Waits for the contents. Any access but `read` makes the other side stale.
    char* to_host(Access access);
    /// If it is still known to be zero, has the host's bytes cleared by `zero` instead.
    void zero_with(const std::function<void(char*)>& zero);
    /// Does not wait: the host's memory must stay as it is until the queue has caught up.
    DeviceBuffer& to_device(const DeviceMemory& device, Access access);

    // For a few bytes of an array that is to stay on its device. Both give the host's first byte.
    // Requires: no launch is under way.
    [[nodiscard]] const char* part_to_read(std::size_t offset, std::size_t count);
    [[nodiscard]] char* part_to_write();
    void note_written(std::size_t offset, std::size_t count);
    /// Does both of those.
    void write_part(std::size_t offset, std::span<const char> contents);

    /// `to_host` in two halves, so that many can share the wait between them.
    void queue_download();
    void note_downloaded();

    /// For `send_dev` and `recv_dev`: if both sides seem current, takes `side` to be stale.
    void distrust(Current side);

  private:
    [[nodiscard]] bool reads_original() const { return original && !pooled; }
    void zero_host();
    DeviceBuffer& buffer(const DeviceMemory& device);

    std::mutex mutex;
    std::size_t bytes = 0;
    bool borrowed = false;
    PooledMemory pooled;
    std::shared_ptr<Storage> original; ///< Of a lazy copy.
    /// Stands on borrowed memory, so it is never pooled.
    std::unique_ptr<DeviceBuffer> borrowing_buffer;
    DeviceBuffer* device_side = nullptr; ///< Null until a device has asked for the contents.
};

/// The runtime's way into an array handle.
struct Handles {
    [[nodiscard]] static std::shared_ptr<Storage> storage(const ArrayBase& array) {
        return std::static_pointer_cast<Storage>(array.storage);
    }
    [[nodiscard]] static std::size_t first_byte(const ArrayBase& array) { return array.first_byte; }
    /// Whether it has only part of its storage.
    [[nodiscard]] static bool is_slice(const ArrayBase& array) {
        return array.storage && array.byte_size() != static_cast<Storage&>(*array.storage).size();
    }
    [[nodiscard]] static Extents extents(const ArrayBase& array, int rank);
    static void attach(ArrayBase& array, std::shared_ptr<Storage> storage, const Extents& extents,
                       std::size_t first_byte = 0) {
        array.storage = std::move(storage);
        array.first_byte = first_byte;
        array.shape = extents.shape();
    }
    /// Leaves it with the elements from `first` on, in these extents. Throws unless it has them.
    static void narrow(ArrayBase& array, std::int64_t first, std::span<const std::int64_t> extents);
};

} // namespace Bacon::inline BACON_ABI::detail
