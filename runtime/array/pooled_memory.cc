#include "array/pooled_memory.hh"

#include "support/environment.hh"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <mutex>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t alignment = 128; // Of a double16.
constexpr std::size_t smallest_mapping = 256 << 10;
constexpr std::size_t huge_page = 2 << 20;
constexpr std::size_t max_pooled_bytes = 1 << 30;
constexpr std::size_t max_pooled_allocations = 64;

std::size_t padded(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

char* map_pages(std::size_t bytes, Occupancy occupancy = Occupancy::full) {
    const int flags =
        MAP_PRIVATE | MAP_ANONYMOUS | (occupancy == Occupancy::sparse ? MAP_NORESERVE : 0);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

/// Maps too much and trims it, since only an aligned range gets huge pages.
char* map_huge_pages(std::size_t bytes, Occupancy occupancy) {
    char* pages = map_pages(bytes + huge_page, occupancy);
    if (!pages) return nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(pages);
    const std::size_t lead = padded(address, huge_page) - address;
    if (lead != 0) munmap(pages, lead);
    munmap(pages + lead + bytes, huge_page - lead);
#ifdef MADV_HUGEPAGE
    madvise(pages + lead, bytes, MADV_HUGEPAGE);
#endif
    return pages + lead;
}

/// Arrays that all began on a page would have their equal indices compete for one set of each
/// cache, and a load from one would wait for a store to another. So each begins further into its
/// page.
std::size_t next_lead() {
    constexpr std::size_t step = 3 * alignment;
    constexpr std::size_t period = 4096;
    static std::atomic<std::size_t> count{0};
    return count.fetch_add(1, std::memory_order_relaxed) * step % period;
}

Allocation allocate(std::size_t capacity, Occupancy occupancy) {
    if (capacity >= smallest_mapping) {
        const std::size_t lead = next_lead();
        const std::size_t bytes = padded(lead + capacity, page_bytes());
        char* pages = capacity >= huge_page ? map_huge_pages(bytes, occupancy) : map_pages(bytes);
        return {{pages ? pages + lead : nullptr, {capacity, lead, true}}, nullptr, 0};
    }
    // `aligned_alloc` takes several times as long.
    auto* memory = static_cast<char*>(std::malloc(capacity + alignment));
    const auto address = reinterpret_cast<std::uintptr_t>(memory);
    const std::size_t lead = padded(address, alignment) - address;
    return {{memory + lead, {capacity, lead, false}}, nullptr, 0};
}

/// For tests: dirty memory that ends where a page begins that no one may touch. It also has such a
/// page before its first.
Allocation allocate_guarded(std::size_t bytes) {
    const std::size_t page = page_bytes();
    const std::size_t room = padded(bytes, page);
    char* pages = map_pages(room + 2 * page);
    if (!pages) return {};
    std::fill_n(pages + page, room, '\xA5');
    mprotect(pages, page, PROT_NONE);
    mprotect(pages + page + room, page, PROT_NONE);
    const std::size_t lead = page + room - bytes;
    return {{pages + lead, {bytes + page, lead, true}}, nullptr, 0};
}

bool guards_pages() {
    static const bool guards = !environment("BACON_GUARD_PAGES").empty();
    return guards;
}

class Pool {
  public:
    /// The closest fit that wastes at most a quarter, or nothing.
    Allocation take(std::size_t bytes, std::size_t capacity) {
        const auto misfit = [&](const Allocation& held) {
            // One that is too small wraps round to a huge waste.
            return std::pair(held.capacity() - capacity, held.buffer_bytes != bytes);
        };
        const std::lock_guard lock(mutex);
        const auto best = std::ranges::min_element(allocations, {}, misfit);
        if (best == allocations.end() || misfit(*best).first > capacity / 4) return {};
        Allocation taken = std::move(*best);
        total -= taken.capacity();
        allocations.erase(best);
        return taken;
    }

    void give(Allocation allocation) {
        if (allocation.capacity() > limit) return;
        std::list<Allocation> evicted; // Freed after the lock is.
        const std::lock_guard lock(mutex);
        total += allocation.capacity();
        allocations.push_front(std::move(allocation));
        while (total > limit || allocations.size() > max_pooled_allocations) {
            total -= allocations.back().capacity();
            evicted.splice(evicted.end(), allocations, std::prev(allocations.end()));
        }
    }

    std::list<Allocation> drain() {
        const std::lock_guard lock(mutex);
        total = 0;
        return std::exchange(allocations, {});
    }

    std::size_t bytes() {
        const std::lock_guard lock(mutex);
        return total;
    }

    std::mutex mutex;

  private:
    const std::size_t limit = std::min(max_pooled_bytes, physical_memory_bytes() / 4);
    std::list<Allocation> allocations; ///< The most recently used first.
    std::size_t total = 0;
};

/// Never destroyed, since arrays may outlive `main`.
Pool* pool = nullptr;
/// Small allocations are pooled only for the sake of their buffers.
std::atomic<bool> has_made_buffers{false};

/// A fork waits for the lock, or the child could find it held by a thread that it does not have.
[[gnu::constructor(101)]] void make_pool() {
    pool = new Pool;
    const auto unlock = [] { pool->mutex.unlock(); };
    pthread_atfork([] { pool->mutex.lock(); }, unlock, unlock);
}

} // namespace

void HostMemoryReleaser::operator()(char* memory) const {
    if (is_mapped)
        munmap(memory - lead, lead + capacity);
    else
        std::free(memory - lead);
}

PooledMemory::PooledMemory(std::size_t bytes, Occupancy occupancy) : bytes(bytes) {
    if (bytes > PTRDIFF_MAX) return;
    if (guards_pages()) {
        allocation = allocate_guarded(bytes);
        return;
    }
    const std::size_t capacity = padded(bytes, bytes < smallest_mapping ? alignment : page_bytes());
    if (capacity >= smallest_mapping || has_made_buffers) allocation = pool->take(bytes, capacity);
    if (allocation.host) return;
    allocation = allocate(capacity, occupancy);
    if (!allocation.host && drain_pool()) allocation = allocate(capacity, occupancy);
    fresh = capacity >= smallest_mapping;
}

PooledMemory::~PooledMemory() {
    const bool is_costly = allocation.buffer || allocation.capacity() >= smallest_mapping;
    if (allocation.host && is_costly && !guards_pages()) pool->give(std::move(allocation));
}

PooledMemory& PooledMemory::operator=(PooledMemory&& other) noexcept {
    std::swap(allocation, other.allocation);
    std::swap(bytes, other.bytes);
    std::swap(fresh, other.fresh);
    return *this;
}

DeviceBuffer& PooledMemory::buffer(const DeviceMemory& device) {
    if (!allocation.buffer || allocation.buffer_bytes != bytes) {
        allocation.buffer.reset(); // Two buffers must not stand on the same memory.
        allocation.buffer = device.buffer_for(host(), bytes);
        allocation.buffer_bytes = bytes;
        has_made_buffers = true;
    }
    return *allocation.buffer;
}

bool drain_pool() { return !pool->drain().empty(); }

std::size_t pooled_bytes() { return pool->bytes(); }

std::size_t physical_memory_bytes() { return sysconf(_SC_PHYS_PAGES) * page_bytes(); }

} // namespace Bacon::inline BACON_ABI::detail
