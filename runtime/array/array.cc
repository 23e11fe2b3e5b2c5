#include "array/extents.hh"
#include "array/storage.hh"

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Extents checked(std::span<const std::int64_t> list, std::size_t element_bytes) {
    const Extents extents(list, element_bytes);
    if (const char* flaw = extents.flaw()) throw Error("array" + extents.text() + ' ' + flaw);
    return extents;
}

} // namespace

void ArrayBase::allocate(Indices list) {
    const Extents extents = checked(list, element_bytes);
    std::shared_ptr<Storage> fresh;
    if (extents.bytes() != 0) {
        fresh = Storage::allocate(extents.bytes(), Contents::zero);
        if (!fresh)
            throw Error("array" + extents.text() + ' ' + extents.need() + ": out of memory");
    }
    Handles::attach(*this, fresh, extents);
}

void ArrayBase::borrow(void* memory, Indices list) {
    const Extents extents = checked(list, element_bytes);
    const bool is_empty = extents.bytes() == 0;
    if (!memory && !is_empty)
        throw Error("array" + extents.text() + " is a view of a null pointer");
    Handles::attach(*this, is_empty ? nullptr : Storage::borrow(memory, extents.bytes()), extents);
}

void ArrayBase::unshare() {
    if (!storage) return;
    const auto copy = Storage::allocate(byte_size(), Contents::any);
    if (!copy)
        throw Error("a clone needs " + std::to_string(byte_size()) + " bytes: out of memory");
    std::memcpy(copy->to_host(Access::write), readable(), byte_size());
    storage = copy;
    first_byte = 0;
}

void ArrayBase::become_slice(const ArrayBase& whole, int dimensions, std::int64_t index) {
    const Extents outer = Handles::extents(whole, dimensions);
    if (index < 0 || index >= outer[0])
        throw Error("slice " + std::to_string(index) + " is outside array" + outer.text());
    *this = whole;
    Handles::narrow(*this, index * static_cast<std::int64_t>(size() / outer[0]),
                    outer.list().subspan(1));
}

void ArrayBase::become_flat(const ArrayBase& whole) {
    Handles::attach(*this, Handles::storage(whole),
                    checked(Indices{static_cast<std::int64_t>(whole.size())}, element_bytes),
                    whole.first_byte);
}

void ArrayBase::require_count(std::size_t values) const {
    if (values != size())
        throw Error("an array of " + std::to_string(size()) + " elements is given " +
                    std::to_string(values) + " values");
}

void ArrayBase::fetch(bool to_write) const {
    Handles::storage(*this)->to_host(to_write ? Access::read_write : Access::read);
}

void ArrayBase::throw_outside(Indices indices) const {
    throw Error("index " + bracketed(indices) + " is outside array" +
                Handles::extents(*this, static_cast<int>(indices.size())).text());
}

void ArrayBase::recv_dev() const {
    if (!storage) return;
    // A view's owner may have written to it since it was sent.
    if (!Handles::storage(*this)->is_borrowed())
        Handles::storage(*this)->distrust(HostSide::on_host);
    fetch(false);
}

Extents Handles::extents(const ArrayBase& array, int rank) {
    std::array<std::int64_t, 4> list{};
    for (int i = 0; i < rank; ++i) list[i] = array.extent(rank, i);
    return {std::span(list).first(rank), array.element_bytes};
}

void Handles::narrow(ArrayBase& array, std::int64_t first, std::span<const std::int64_t> list) {
    const Extents part = checked(list, array.element_bytes);
    if (part.bytes() == 0) return attach(array, nullptr, part);
    if (first < 0 || first + part.bytes() / array.element_bytes > array.size())
        throw Error("a slice lies outside its array");
    attach(array, storage(array), part, array.first_byte + first * array.element_bytes);
}

} // namespace Bacon::inline BACON_ABI::detail
