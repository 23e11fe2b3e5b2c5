#include "launch/array_buffer.hh"

#include "cpu/copying.hh"
#include "device/errors.hh"
#include "device/limits.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// A smaller array stays in the cache, where line buffers would gain nothing.
constexpr std::size_t smallest_array_made_late = 256 << 10;
/// Two smaller ones that take turns stay in the last cache.
constexpr std::size_t smallest_array_made_afresh = 8 << 20;

} // namespace

ArrayBuffer::ArrayBuffer(CallContext& context, const char* name, const ArrayBase& array, int rank,
                         Access access)
    : Buffer(false), name(name), extents(Handles::extents(array, rank)), context(context),
      is_written(access != Access::read), shared(Handles::storage(array)),
      first_byte(Handles::first_byte(array)), storage(shared) {
    if (const char* flaw = extents.flaw()) throw error(flaw);
    if (shared && is_written) shared->finish_copy();
    if (!shared)
        storage = allocate(Contents::zero);
    else if (shared->is_borrowed() || Handles::is_slice(array))
        storage = Storage::borrow(shared->to_host(access) + first_byte, bytes());
}

ArrayBuffer::ArrayBuffer(CallContext& context, const char* name, Site site, const Extents& extents,
                         Contents contents)
    : Buffer(false), name(name), site(site), extents(extents), context(context), is_own(true) {
    if (const char* flaw = extents.flaw()) throw error(flaw);
    const auto [planes, rows, cols] = extents.padded_shape();
    if (contents == Contents::any) to_be_written.end = {planes, rows, cols};
    if (!is_large() || (bytes() > physical_memory_bytes() && !context.keeper))
        static_cast<void>(made());
}

ArrayBuffer::~ArrayBuffer() { discard(); }

bool ArrayBuffer::is_large() const { return bytes() >= smallest_array_made_late; }

/// The pool would take a sparse array for as large as all the ranks' parts together.
void ArrayBuffer::discard() {
    shared = nullptr;
    if (is_own && storage.use_count() == 1 && (!is_large() || is_sparse))
        context.keep_spare(std::move(storage));
    storage = nullptr;
    ledger = nullptr;
}

const std::shared_ptr<Storage>& ArrayBuffer::made() {
    if (storage) return storage;
    // Ranks learn what the others wrote by its difference from contents that they all had.
    if (context.keeper) to_be_written = {};
    const Box& box = to_be_written;
    const bool is_all_written = is_whole(box);
    storage = allocate(is_all_written ? Contents::any : Contents::zero);
    if (bytes() != 0) shared = storage;
    if (!is_all_written && !box.is_empty()) zero_around(box);
    return storage;
}

bool ArrayBuffer::make_sparse() {
    if (storage) return false;
    shared = storage = allocate(Contents::any, Occupancy::sparse);
    is_sparse = true;
    static_cast<void>(storage->to_host(Access::write));
    return !storage->began_zeroed();
}

void ArrayBuffer::clear(std::size_t first, std::size_t end, bool only_around) {
    detail::zero_around(storage->part_to_write(), bytes_in(only_around ? to_be_written : Box{}),
                        first, end);
    storage->note_written(first, end - first);
}

bool ArrayBuffer::is_whole(const Box& box) const {
    const auto [planes, rows, cols] = extents.padded_shape();
    return !box.is_empty() && box.length(0) == planes && box.length(1) == rows &&
           box.length(2) == cols;
}

void ArrayBuffer::catch_up(Access access) {
    if (!must_wait_for(access)) return;
    ++handles; // It is wanted, even if this is its last use.
    context.run_backlog();
    --handles;
}

void ArrayBuffer::share_with(ArrayBase& array) {
    catch_up(Access::read);
    if (ledger) context.attributed([&] { context.keeper->bring(*this, 0, bytes()); });
    static_cast<void>(made());
    is_handed_out = true;
    Handles::attach(array, shared, extents, first_byte);
}

void ArrayBuffer::copy_from(ArrayBuffer& original) {
    original.catch_up(Access::read);
    if (original.is_best_copied_on_device())
        return context.queue().copy(original.storage, for_device());
    const char* from = original.read();
    copy_bytes(made()->to_host(Access::write), from, bytes());
}

void ArrayBuffer::copy_from(ArrayBuffer& original, std::size_t from, std::size_t to,
                            std::size_t count) {
    if (context.async() && original.is_best_copied_on_device())
        return context.async()->copy_part({original.storage, from * element_bytes()},
                                          {for_device(), to * element_bytes()},
                                          count * element_bytes());
    const char* source = original.read();
    copy_bytes(made()->to_host(Access::write) + to * element_bytes(),
               source + from * element_bytes(), count * element_bytes());
}

void ArrayBuffer::separate_from(ArrayBuffer& other) {
    if (!storage->overlaps(*other.storage)) return;
    if (is_written && other.is_written)
        throw kernel_error(context.info,
                           std::string(other.name) + " and " + name +
                               " are both written, but are the same array or overlap");
    if (is_written || other.is_written) {
        ArrayBuffer& reader = is_written ? other : *this;
        reader.shared = reader.storage = reader.snapshot();
        reader.first_byte = 0;
    } else {
        // OpenCL leaves undefined a launch with two buffers that stand on the same memory.
        const bool is_same = storage->host == other.storage->host && bytes() == other.bytes();
        ArrayBuffer& smaller = other.bytes() < bytes() ? other : *this;
        smaller.storage = is_same ? other.storage : smaller.snapshot();
    }
}

void ArrayBuffer::require_fit(const DeviceProperties& device, std::size_t bytes_held) const {
    if (bytes_held > device.max_buffer_bytes)
        require_within(context.info, device, name + extents.text() + " needs", bytes_held, "bytes",
                       device.max_buffer_bytes, site);
}

void ArrayBuffer::will_overwrite(std::span<const std::int64_t> ends) {
    std::array<std::int64_t, 4> begin{}, end{1, 1, 1, 1};
    for (int i = 0, dimension = 4 - rank(); i < rank(); ++i, ++dimension) {
        begin[dimension] = std::max<std::int64_t>(ends[2 * i], 0);
        end[dimension] = std::min<std::int64_t>(ends[2 * i + 1], extents[i]);
    }
    // The planes have to be next to each other.
    const std::int64_t deep = shape()[1];
    if (end[0] <= begin[0] || (end[0] > begin[0] + 1 && end[1] - begin[1] != deep)) return;
    const Box box{{begin[0] * deep + begin[1], begin[2], begin[3]},
                  {(end[0] - 1) * deep + end[1], end[2], end[3]}};
    // A later step may be skipped, and must then leave the caller's zeros.
    if (box.is_empty() || (context.async() && !is_own)) return;
    // A GPU clears all of an array sooner than it could be sent the border.
    const bool is_on_host = context.keeper || context.device().shares_memory;
    if (!is_on_host && !is_whole(box)) return;
    if (!storage)
        to_be_written = box;
    else if (is_on_host)
        zero_around(box);
    else
        storage->renew(Contents::any);
}

bool ArrayBuffer::can_start_afresh(std::span<const std::int64_t> ends) const {
    bool can = is_own && !is_handed_out && bytes() >= smallest_array_made_afresh;
    for (int i = 0; i < rank(); ++i) can &= ends[2 * i] <= 0 && ends[2 * i + 1] >= extents[i];
    return can;
}

void ArrayBuffer::trade_contents(ArrayBuffer& other) {
    std::swap(storage, other.storage);
    std::swap(shared, other.shared);
    std::swap(to_be_written, other.to_be_written);
    std::swap(waiting_users, other.waiting_users);
    std::swap(is_awaited, other.is_awaited);
    std::swap(is_sparse, other.is_sparse);
    std::swap(ledger, other.ledger);
}

BoxOfBytes ArrayBuffer::bytes_in(const Box& box) const {
    BoxOfBytes bytes{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::size_t unit = axis == 2 ? element_bytes() : 1;
        bytes.sizes[axis] = extents.padded_shape()[axis] * unit;
        bytes.begin[axis] = box.begin[axis] * unit;
        bytes.end[axis] = box.end[axis] * unit;
    }
    return bytes;
}

void ArrayBuffer::zero_around(const Box& box) {
    const BoxOfBytes bytes = bytes_in(box);
    // Many short pieces take longer than one long one.
    constexpr std::size_t shortest_row = 256;
    if (is_whole(box) || bytes.end[2] - bytes.begin[2] >= shortest_row)
        detail::zero_around(*storage, bytes);
}

std::shared_ptr<Storage> ArrayBuffer::snapshot() {
    std::shared_ptr<Storage> copy = allocate(Contents::any);
    if (is_best_copied_on_device())
        context.queue().copy(storage, copy);
    else
        std::memcpy(copy->to_host(Access::write), read(), storage->size());
    return copy;
}

char* ArrayBuffer::on_host(Access access) {
    return context.attributed([&] {
        catch_up(access);
        if (ledger) context.keeper->bring(*this, 0, bytes());
        if (access != Access::read && !is_own) context.check_steps();
        return context.wait_for(made(), access);
    });
}

char* ArrayBuffer::with_part(std::int64_t offset, std::int64_t count, Access access) {
    return context.attributed([&] {
        catch_up(access);
        if (access == Access::read && fetch_piece(offset, count)) return storage->host;
        if (!context.keeper || context.keeper->bring(*this, offset, count))
            return Buffer::with_part(offset, count, access);
        return context.wait_for(storage, access);
    });
}

std::shared_ptr<Storage> ArrayBuffer::allocate(Contents contents, Occupancy occupancy) const {
    auto fresh = context.allocate(std::max({bytes(), extents.element_bytes(), std::size_t{1}}),
                                  contents, occupancy);
    if (!fresh) throw error(extents.need() + ": out of memory");
    return fresh;
}

Error ArrayBuffer::error(const std::string& text) const {
    return kernel_error(context.info, name + extents.text() + ' ' + text, site);
}

} // namespace Bacon::inline BACON_ABI::detail
