#include "launch/device_records.hh"

#include "device/limits.hh"
#include "launch/record_sort.hh"

#include <algorithm>
#include <bit>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t entry_bytes = 16;
constexpr std::uint64_t first_run = 32;
constexpr std::uint64_t runs_merged = 4;
constexpr std::size_t sorting_group = 64;

/// A merge sort of small entries, in which each finds its place by counting those before it.
/// Neighbours search along the same paths, and nothing needs a barrier. It is one kernel, since
/// each program takes a driver a while to build.
constexpr const char* sort_source = R"(
#define FIRST_RUN 32
#define RUNS_MERGED 4
typedef struct { ulong key; uint slot, place; } Entry;

bool precedes(Entry a, Entry b) {
    return a.slot != b.slot ? a.slot < b.slot : a.key != b.key ? a.key < b.key : a.place < b.place;
}

Entry entry_of(global const uchar* records, ulong stride, uint place, int by_slot) {
    global const uchar* record = records + place * stride;
    const Entry entry = {*(global const ulong*)record,
                         by_slot ? *(global const uint*)(record + 8) : 0, place};
    return entry;
}

// Records mostly arrive nearly in order, so the ends of a run often tell.
uint count_before(global const Entry* run, uint length, Entry entry) {
    if (precedes(run[length - 1], entry)) return length;
    uint low = 0;
    for (uint high = precedes(run[0], entry) ? length : 0; low < high;) {
        const uint middle = low + (high - low) / 2;
        if (precedes(run[middle], entry)) low = middle + 1;
        else high = middle;
    }
    return low;
}

kernel void bacon_sort_records(BACON_RANK_SHARE global int* fault, global const uchar* records,
        global const Entry* from, global Entry* to, global uchar* elements,
        ulong stride, ulong element_bytes, ulong first, ulong count, ulong run, int by_slot) {
    const ulong i = get_global_id(0);
    if (i >= count) return;
    records += first * stride;
    if (run == 0) {
        const Entry own = entry_of(records, stride, i, by_slot);
        const ulong start = i & -(ulong)FIRST_RUN;
        ulong place = start;
        for (ulong other = start; other < min(start + FIRST_RUN, count); ++other)
            place += precedes(entry_of(records, stride, other, by_slot), own);
        to[place] = own;
    } else if (run < count) {
        const Entry own = from[i];
        const ulong start = i & -(RUNS_MERGED * run);
        ulong place = start + (i & (run - 1));
        for (ulong other = start; other < min(start + RUNS_MERGED * run, count); other += run)
            if (other != (i & -run)) place += count_before(from + other, min(run, count - other), own);
        to[place] = own;
    } else {
        global const uchar* source = records + from[i].place * stride + 8;
        global uchar* target = elements + (first + i) * element_bytes;
        if (element_bytes % 4 == 0) {
            for (ulong at = 0; at < element_bytes; at += 4)
                *(global uint*)(target + at) = *(global const uint*)(source + at);
        } else {
            for (ulong at = 0; at < element_bytes; ++at) target[at] = source[at];
        }
    }
}
)";

constinit const KernelInfo sort_info{
    "a list's sort", "bacon_sort_records", "", {sort_source}, nullptr, 1, false, false, false};

} // namespace

DeviceRecords::DeviceRecords(CallContext& context, std::size_t element_bytes)
    : context(context), queue(*context.async()), element_bytes(element_bytes),
      stride(record_bytes(element_bytes)) {}

std::shared_ptr<Storage> DeviceRecords::allocate(std::size_t bytes) {
    auto recycled = queue.recycle(bytes, Contents::any);
    return recycled ? recycled : Storage::allocate(bytes, Contents::any);
}

bool DeviceRecords::reallocate(std::size_t capacity, std::size_t kept) {
    auto larger = allocate(capacity * stride);
    if (!larger) return false;
    const std::size_t offset = settled_count * stride;
    if (kept > settled_count)
        queue.copy_part({records, offset}, {larger, offset}, kept * stride - offset);
    records = std::move(larger);
    return true;
}

BufferHandle DeviceRecords::handle() { return queue.use(records, Access::write); }

bool DeviceRecords::settle(std::size_t end) {
    if (!settled || settled->size() < end * element_bytes) {
        auto larger = allocate(records->size() / stride * element_bytes);
        if (!larger) return false;
        if (settled) queue.copy_part({settled}, {larger}, settled_count * element_bytes);
        settled = std::move(larger);
    }
    if (!sort(end, settled, Order::serial)) return false;
    settled_count = end;
    return true;
}

bool DeviceRecords::fill(ArrayBuffer& array, Order order) {
    const std::shared_ptr<Storage>& elements = array.for_device();
    if (settled) queue.copy_part({settled}, {elements}, settled_count * element_bytes);
    return sort(array.extent(0), elements, order);
}

/// Sorts those that are not yet settled.
bool DeviceRecords::sort(std::size_t end, const std::shared_ptr<Storage>& elements, Order order) {
    const std::uint64_t count = end - settled_count;
    if (count == 0) return true;
    // Lists of nearly one length can then use the same memory.
    const std::size_t bytes =
        std::min(std::bit_ceil(count), records->size() / stride) * entry_bytes;
    std::shared_ptr<Storage> from = allocate(bytes);
    std::shared_ptr<Storage> to = allocate(bytes);
    if (!from || !to) return false;

    const Recipe recipe{.lanes = 1, .constants = {}};
    const std::shared_ptr<Program> program = context.device().program(sort_info, recipe);
    if (std::ranges::count(context.helpers, program) == 0) context.helpers.push_back(program);
    const Launch launch{
        .global = {(count + sorting_group - 1) / sorting_group * sorting_group, 1, 1},
        .local =
            shrink_group(context.device(), {sorting_group, 1, 1}, program->max_group_size(), 0)};
    for (std::uint64_t run = 0;; run = run == 0 ? first_run : runs_merged * run) {
        const std::array arguments{DeviceArgument(queue.use(records, Access::read)),
                                   DeviceArgument(queue.use(from, Access::read)),
                                   DeviceArgument(queue.use(to, Access::write)),
                                   DeviceArgument(queue.use(elements, Access::write)),
                                   DeviceArgument(std::uint64_t{stride}),
                                   DeviceArgument(std::uint64_t{element_bytes}),
                                   DeviceArgument(std::uint64_t{settled_count}),
                                   DeviceArgument(count),
                                   DeviceArgument(run),
                                   DeviceArgument(std::int32_t{order == Order::by_slot})};
        queue.launch(sort_info, *program, recipe, launch, arguments);
        if (run >= count) return true;
        std::swap(from, to);
    }
}

} // namespace Bacon::inline BACON_ABI::detail
