#include "array/storage.hh"

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {

std::shared_ptr<Storage> Storage::allocate(std::size_t bytes, Contents contents,
                                           Occupancy occupancy) {
    auto storage = std::make_shared<Storage>();
    storage->pooled = PooledMemory(bytes, occupancy);
    if (!storage->pooled) return nullptr;
    storage->bytes = bytes;
    storage->host = storage->pooled.host();
    storage->current = contents == Contents::zero ? neither : on_both;
    return storage;
}

std::shared_ptr<Storage> Storage::borrow(void* memory, std::size_t bytes) {
    auto storage = std::make_shared<Storage>();
    storage->borrowed = true;
    storage->bytes = bytes;
    storage->host = static_cast<char*>(memory);
    storage->current = on_host;
    return storage;
}

std::shared_ptr<Storage> Storage::lazy_copy(std::shared_ptr<Storage> original) {
    auto storage = std::make_shared<Storage>();
    storage->bytes = original->bytes;
    storage->host = original->to_host(Access::read);
    storage->current = on_both; // So that a handle asks before it writes.
    storage->original = std::move(original);
    return storage;
}

void Storage::renew(Contents contents) {
    pooled.note_used();
    current = contents == Contents::zero ? neither : on_both;
}

void Storage::renew_on_device(Contents contents) {
    pooled.note_used();
    current = on_device;
    if (contents == Contents::zero) device_side->zero();
}

void Storage::finish_copy() {
    if (!original) return;
    const std::lock_guard lock(mutex);
    if (!reads_original()) return;
    pooled = PooledMemory(bytes);
    if (!pooled) throw Error("a copy needs " + std::to_string(bytes) + " bytes: out of memory");
    host = static_cast<char*>(std::memcpy(pooled.host(), host, bytes));
    current = on_host;
}

bool Storage::overlaps(const Storage& other) const {
    return std::less()(host, other.host + other.bytes) && std::less()(other.host, host + bytes);
}

char* Storage::to_host(Access access) {
    if (current == on_host) return host;
    if (access != Access::read) finish_copy();
    const std::lock_guard lock(mutex);
    if (current == neither) zero_host();
    if (current == on_device) device_side->download(host, 0, bytes, Wait::yes);
    // The owner of borrowed memory may write to it without telling us.
    current = access == Access::read && !borrowed ? current | on_host : on_host;
    return host;
}

DeviceBuffer& Storage::to_device(const DeviceMemory& device, Access access) {
    if (access != Access::read) finish_copy();
    const std::lock_guard lock(mutex);
    if (reads_original()) return original->to_device(device, access);
    if (current == neither && device.is_shared()) {
        zero_host();
        current = on_host;
    }
    // A buffer that is made over borrowed memory starts with its contents.
    const bool starts_current = borrowed && device.is_shared() && !borrowing_buffer;
    DeviceBuffer& target = buffer(device);
    if (current == neither)
        target.zero();
    else if (current == on_host && !starts_current)
        target.upload(host, bytes);
    current = access == Access::read ? current | on_device : on_device;
    device_side = &target;
    return target;
}

const char* Storage::part_to_read(std::size_t offset, std::size_t count) {
    if (current != on_device) return to_host(Access::read);
    device_side->download(host, offset, count, Wait::yes);
    return host;
}

char* Storage::part_to_write() { return is_on_device() ? host : to_host(Access::write); }

void Storage::note_written(std::size_t offset, std::size_t count) {
    if (is_on_device()) device_side->upload_now(host, offset, count);
}

void Storage::write_part(std::size_t offset, std::span<const char> contents) {
    std::memcpy(part_to_write() + offset, contents.data(), contents.size());
    note_written(offset, contents.size());
}

void Storage::queue_download() {
    const std::lock_guard lock(mutex);
    if (current == on_device) device_side->download(host, 0, bytes, Wait::no);
}

void Storage::note_downloaded() { current |= on_host; }

void Storage::distrust(Current side) {
    const std::lock_guard lock(mutex);
    if (current == on_both && device_side) current = on_both & ~side;
}

void Storage::zero_with(const std::function<void(char*)>& zero) {
    const std::lock_guard lock(mutex);
    if (current != neither) return;
    if (!pooled.began_zeroed()) zero(host);
    current = on_host;
}

void Storage::zero_host() {
    if (!pooled.began_zeroed()) std::memset(host, 0, bytes);
}

DeviceBuffer& Storage::buffer(const DeviceMemory& device) {
    if (borrowed && device.is_shared()) {
        if (!borrowing_buffer) borrowing_buffer = device.buffer_for(host, bytes);
        return *borrowing_buffer;
    }
    // Borrowed memory goes to the pool only for a buffer, and never touches the pages that it gets.
    if (!pooled) pooled = PooledMemory(bytes);
    if (!pooled) throw Error("a view needs " + std::to_string(bytes) + " bytes: out of memory");
    return pooled.buffer(device);
}

} // namespace Bacon::inline BACON_ABI::detail
