#include "launch/array_buffer.hh"

#include "cpu/zeroing.hh"
#include "device/errors.hh"
#include "device/limits.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Extents extents_of(const ArrayBase& array, int rank) {
    std::array<std::int64_t, 3> list{};
    for (int i = 0; i < rank; ++i) list[i] = Handles::extent(array, rank, i);
    return {std::span(list).first(rank), Handles::element_bytes(array)};
}

} // namespace

ArrayBuffer::ArrayBuffer(CallContext& context, const char* name, const ArrayBase& array, int rank,
                         Access access)
    : Buffer(false), context(context), name(name), extents(extents_of(array, rank)),
      is_written(access != Access::read), shared(Handles::storage(array)), storage(shared) {
    if (const char* flaw = extents.flaw()) throw error(flaw);
    if (shared && is_written) shared->finish_copy();
    if (!shared)
        storage = allocate(Contents::zero);
    else if (shared->is_borrowed())
        storage = Storage::borrow(shared->to_host(access), shared->size());
}

ArrayBuffer::ArrayBuffer(CallContext& context, const char* name, Site site, const Extents& extents,
                         Contents contents)
    : Buffer(false), context(context), name(name), site(site), extents(extents) {
    if (const char* flaw = extents.flaw()) throw error(flaw);
    storage = allocate(bytes() == 0 ? Contents::zero : contents);
    if (bytes() != 0) shared = storage;
}

void ArrayBuffer::share_with(ArrayBase& array) { Handles::attach(array, shared, extents.shape()); }

void ArrayBuffer::separate_from(ArrayBuffer& other) {
    if (!storage->overlaps(*other.storage)) return;
    if (is_written && other.is_written)
        throw kernel_error(context.info,
                           std::string(other.name) + " and " + name +
                               " are both written, but are the same array or overlap");
    if (is_written || other.is_written) {
        ArrayBuffer& reader = is_written ? other : *this;
        reader.shared = reader.storage = reader.snapshot();
    } else {
        // OpenCL leaves undefined a launch with two buffers that stand on the same memory.
        const bool is_same = storage->host == other.storage->host && bytes() == other.bytes();
        storage = is_same ? other.storage : snapshot();
    }
}

void ArrayBuffer::require_fit(const Device& device) const {
    if (bytes() > device.max_buffer_bytes)
        require_within(context.info, device, name + extents.text() + " needs", bytes(), "bytes",
                       device.max_buffer_bytes, site);
}

void ArrayBuffer::zero_around(std::span<const std::int64_t> box) {
    BoxOfBytes bytes{.sizes = {1, 1, 1}, .end = {1, 1, 1}};
    const int rank = static_cast<int>(box.size() / 2);
    for (int i = 0, axis = 3 - rank; i < rank; ++i, ++axis) {
        const std::int64_t begin = std::max<std::int64_t>(box[2 * i], 0);
        const std::int64_t end = std::min<std::int64_t>(box[2 * i + 1], extents[i]);
        if (begin >= end) return;
        const std::size_t unit = axis == 2 ? element_bytes() : 1;
        bytes.sizes[axis] = extents[i] * unit;
        bytes.begin[axis] = begin * unit;
        bytes.end[axis] = end * unit;
    }
    // Many short pieces take longer than one long one.
    constexpr std::size_t shortest_row = 256;
    const bool is_whole = bytes.begin == decltype(bytes.begin){} && bytes.end == bytes.sizes;
    if (is_whole || bytes.end[2] - bytes.begin[2] >= shortest_row)
        detail::zero_around(*storage, bytes);
}

std::shared_ptr<Storage> ArrayBuffer::snapshot() {
    std::shared_ptr<Storage> copy = allocate(Contents::any);
    if (storage->is_only_on_device())
        context.queue().copy(storage, copy);
    else
        std::memcpy(copy->to_host(Access::write), read(), storage->size());
    return copy;
}

char* ArrayBuffer::on_host(Access access) {
    return context.attributed([&] { return context.wait_for(storage, access); });
}

std::shared_ptr<Storage> ArrayBuffer::allocate(Contents contents) const {
    auto fresh =
        Storage::allocate(std::max({bytes(), extents.element_bytes(), std::size_t{1}}), contents);
    if (!fresh) throw error(extents.need() + ": out of memory");
    return fresh;
}

Error ArrayBuffer::error(const std::string& text) const {
    return kernel_error(context.info, name + extents.text() + ' ' + text, site);
}

} // namespace Bacon::inline BACON_ABI::detail
