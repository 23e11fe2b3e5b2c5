#include "launch/list_buffer.hh"

#include "device/errors.hh"
#include "launch/buffers.hh"
#include "launch/record_sort.hh"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t first_bytes_in_place = 256 << 20;
constexpr std::size_t first_bytes_elsewhere = 4 << 20;
/// This much comes back with the count, so that a short list costs no second wait.
constexpr std::size_t eager_bytes = 16 << 10;

struct Counters {
    std::uint32_t pushes;
    std::uint32_t has_too_many;
};

} // namespace

ListBuffer::ListBuffer(Buffers& owner, CallContext& context, const char* name, Site site,
                       std::size_t element_bytes)
    : Buffer(true), owner(owner), context(context), name(name), site(site),
      element_bytes(element_bytes), stride(record_bytes(element_bytes)) {}

void ListBuffer::expect(std::size_t expected) {
    if (capacity > 0) return;
    // The host sorts sooner than its own cores would through a driver.
    if (context.finishes_on_device() || (context.async() && !context.device().shares_memory))
        on_device.emplace(context, element_bytes);
    const std::size_t first =
        context.device().shares_memory ? first_bytes_in_place : first_bytes_elsewhere;
    const std::size_t wanted = std::max(first / stride, std::bit_ceil(expected + expected / 8));
    counters = Storage::allocate(sizeof(Counters), Contents::any);
    if (!counters || (!reallocate(std::min(wanted, max_capacity())) && !reallocate(1)))
        throw out_of_memory(1);
}

void ListBuffer::add_arguments(std::vector<DeviceArgument>& arguments) {
    Queue& queue = context.queue();
    BufferHandle buffer =
        on_device ? on_device->handle() : queue.send(records, is_sent ? 0 : kept * stride);
    is_sent = true;
    const Counters start{static_cast<std::uint32_t>(kept), 0};
    std::memcpy(counters->to_host(Access::write), &start, sizeof start);
    arguments.emplace_back(buffer);
    arguments.emplace_back(capacity);
    arguments.emplace_back(queue.use(counters, Access::read_write));
}

void ListBuffer::request_count() {
    context.queue().want(counters);
    download(kept, std::min<std::size_t>(kept + eager_bytes / stride, capacity), Wait::no);
}

bool ListBuffer::grow_if_overflowed() {
    const std::size_t count = pushed();
    if (count <= static_cast<std::size_t>(capacity)) return false;
    grow(count);
    return true;
}

void ListBuffer::keep_pushed() {
    kept = pushed();
    download(downloaded, kept, Wait::yes);
}

char* ListBuffer::resize(std::size_t count) {
    expect(count);
    if (count > static_cast<std::size_t>(capacity)) grow(count);
    kept = count;
    is_sent = false;
    return records.host();
}

/// Leaves those records in disorder, unless they were in order.
void ListBuffer::sort(std::size_t first, std::size_t end, char* elements) {
    if (first == end) return;
    const PooledMemory spare((end - first) * stride);
    if (!spare) throw out_of_memory(kept);
    sort_records(records.host() + first * stride, spare.host(), end - first, element_bytes,
                 elements);
}

void ListBuffer::settle() {
    if (settled == ended) return;
    if (on_device) {
        settled = ended;
        if (!on_device->settle(ended)) throw out_of_memory(kept);
        return;
    }
    const PooledMemory elements((ended - settled) * element_bytes);
    if (!elements) throw out_of_memory(kept);
    sort(settled, ended, elements.host());
    for (const char* next = elements.host(); settled < ended; ++settled, next += element_bytes) {
        char* record = std::fill_n(records.host() + settled * stride, sizeof(std::int64_t), 0);
        std::memcpy(record, next, element_bytes);
    }
    is_sent = false;
}

void ListBuffer::fill(ArrayBuffer& array, DeviceRecords::Order order) {
    if (!on_device) return sort(0, kept, array.write());
    context.attributed([&] {
        if (!on_device->fill(array, order)) throw out_of_memory(kept);
    });
}

Buffer& ListBuffer::to_array() {
    if (!on_device) settle();
    const std::int64_t count[] = {static_cast<std::int64_t>(kept)};
    ArrayBuffer& array = owner.add_array(name, site, Extents(count, element_bytes), Contents::any);
    fill(array, DeviceRecords::Order::serial);
    return array;
}

ArrayBuffer& ListBuffer::elements(DeviceRecords::Order order) {
    if (sorted) return *sorted;
    const std::int64_t count[] = {static_cast<std::int64_t>(kept)};
    sorted.emplace(context, name, site, Extents(count, element_bytes), Contents::any);
    fill(*sorted, order);
    return *sorted;
}

void ListBuffer::grow(std::size_t count) {
    if (count > max_capacity() ||
        (!reallocate(std::min(std::bit_ceil(count), max_capacity())) && !reallocate(count)))
        throw out_of_memory(count);
}

std::size_t ListBuffer::pushed() {
    Counters now{};
    std::memcpy(&now, counters->to_host(Access::read), sizeof now);
    if (now.has_too_many)
        throw kernel_error(
            context.info, "list " + std::string(name) + " has more than 2147483647 elements", site);
    return now.pushes;
}

/// The system grants memory that it does not have, and later kills the process that touches it.
std::size_t ListBuffer::max_capacity() const {
    const std::size_t to_sort = physical_memory_bytes() / (2 * stride + element_bytes);
    return std::min<std::size_t>({context.device().max_buffer_bytes / stride, to_sort, INT_MAX});
}

bool ListBuffer::reallocate(std::size_t wanted) {
    if (on_device) {
        if (!on_device->reallocate(wanted, kept)) return false;
    } else {
        PooledMemory larger(wanted * stride);
        if (!larger) return false;
        if (kept != 0) std::memcpy(larger.host(), records.host(), kept * stride);
        records = std::move(larger);
    }
    capacity = static_cast<std::int32_t>(wanted);
    is_sent = false;
    return true;
}

void ListBuffer::download(std::size_t first, std::size_t last, Wait wait) {
    downloaded = last;
    if (first < last && !on_device)
        context.queue().fetch(records, first * stride, (last - first) * stride, wait);
}

Error ListBuffer::out_of_memory(std::size_t count) const {
    return kernel_error(context.info,
                        "list " + std::string(name) + " needs " + std::to_string(count * stride) +
                            " bytes for " + std::to_string(count) + " elements: out of memory",
                        site);
}

std::vector<ListBuffer*> lists_in(std::span<const Argument> arguments) {
    std::vector<ListBuffer*> lists;
    for (const Argument& argument : arguments)
        if (ListBuffer* list = list_in(argument)) lists.push_back(list);
    return lists;
}

} // namespace Bacon::inline BACON_ABI::detail
