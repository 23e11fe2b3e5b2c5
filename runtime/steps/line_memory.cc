#include "steps/line_memory.hh"

#include "steps/boxes.hh"

#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::atomic<void*> spare_mapping = nullptr;

} // namespace

LineMemory::LineMemory(std::size_t bytes, std::size_t margin) {
    mapping.reset(static_cast<Mapping*>(spare_mapping.exchange(nullptr)));
    if (mapping && mapping->bytes >= bytes && mapping->margin >= margin) return;
    const std::int64_t page = sysconf(_SC_PAGESIZE);
    bytes =
        round_up(static_cast<std::int64_t>(std::max(bytes, mapping ? mapping->bytes : 1)), page);
    margin =
        round_up(static_cast<std::int64_t>(std::max(margin, mapping ? mapping->margin : 1)), page);
    void* start = mmap(nullptr, bytes + 2 * margin, PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    madvise(start, bytes + 2 * margin, MADV_NOHUGEPAGE);
    if (mprotect(static_cast<char*>(start) + margin, bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, bytes + 2 * margin);
        throw std::bad_alloc();
    }
    mapping.reset(new Mapping{static_cast<char*>(start), bytes, margin});
}

void LineMemory::Keep::operator()(Mapping* mapping) const {
    const std::unique_ptr<Mapping> older(static_cast<Mapping*>(spare_mapping.exchange(mapping)));
    if (older) munmap(older->start, older->bytes + 2 * older->margin);
}

} // namespace Bacon::inline BACON_ABI::detail
