#include "array/storage.hh"

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {

std::shared_ptr<Storage> Storage::allocate(std::size_t bytes, Contents contents) {
    auto storage = std::make_shared<Storage>();
    storage->block = PooledMemory(bytes);
    if (!storage->block) return nullptr;
    storage->bytes = bytes;
    storage->host = storage->block.host();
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

void Storage::finish_copy() {
    if (!original) return;
    const std::lock_guard lock(mutex);
    if (!reads_original()) return;
    block = PooledMemory(bytes);
    if (!block) throw Error("a copy needs " + std::to_string(bytes) + " bytes: out of memory");
    host = static_cast<char*>(std::memcpy(block.host(), host, bytes));
    current = on_host;
}

bool Storage::overlaps(const Storage& other) const {
    return std::less()(host, other.host + other.bytes) && std::less()(other.host, host + bytes);
}

char* Storage::to_host(Access access) {
    if (access != Access::read) finish_copy();
    const std::lock_guard lock(mutex);
    if (current == neither) zero_host();
    if (current == on_device) download(the_device(), CL_TRUE);
    // The owner of borrowed memory may write to it without telling us.
    current = access == Access::read && !borrowed ? current | on_host : on_host;
    return host;
}

cl_mem Storage::to_device(const Device& device, Access access) {
    if (access != Access::read) finish_copy();
    const std::lock_guard lock(mutex);
    if (reads_original()) return original->to_device(device, access);
    if (current == neither && device.shares_memory) {
        zero_host();
        current = on_host;
    }
    // A buffer that is made over borrowed memory starts with its contents.
    const bool starts_current = borrowed && device.shares_memory && !borrowing_buffer;
    cl_mem memory = buffer(device);
    if (current == neither) {
        const cl_uchar16 zeros{};
        const std::size_t pattern = bytes % sizeof zeros == 0 ? sizeof zeros
                                    : bytes % 4 == 0          ? 4
                                                              : 1;
        check(with_room([&] {
            return clEnqueueFillBuffer(device.queue, memory, &zeros, pattern, 0, bytes, 0, nullptr,
                                       nullptr);
        }));
    } else if (current == on_host && !starts_current) {
        check(with_room([&] {
            return clEnqueueWriteBuffer(device.queue, memory, CL_FALSE, 0, bytes, host, 0, nullptr,
                                        nullptr);
        }));
    }
    current = access == Access::read ? current | on_device : on_device;
    has_been_on_device = true;
    return memory;
}

void Storage::queue_download(const Device& device) {
    const std::lock_guard lock(mutex);
    if (current == on_device) download(device, CL_FALSE);
}

void Storage::note_downloaded() { current |= on_host; }

void Storage::distrust(Current side) {
    const std::lock_guard lock(mutex);
    if (current == on_both && has_been_on_device) current = on_both & ~side;
}

void Storage::download(const Device& device, cl_bool blocking) {
    check(clEnqueueReadBuffer(device.queue, buffer(device), blocking, 0, bytes, host, 0, nullptr,
                              nullptr));
}

void Storage::zero_host() {
    if (!block.began_zeroed()) std::memset(host, 0, bytes);
}

cl_mem Storage::buffer(const Device& device) {
    if (borrowed && device.shares_memory) {
        if (!borrowing_buffer) borrowing_buffer = create_buffer(device, bytes, host);
        return borrowing_buffer.get();
    }
    // Borrowed memory takes a block only for its pooled buffer, and never touches its pages.
    if (!block) block = PooledMemory(bytes);
    if (!block) throw driver_error(CL_OUT_OF_HOST_MEMORY);
    return block.buffer(device);
}

} // namespace Bacon::inline BACON_ABI::detail
