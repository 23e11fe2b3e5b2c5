#include "array/extents.hh"
#include "array/storage.hh"

#include <cstring>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Extents checked(Indices list, std::size_t element_bytes) {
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
    Handles::attach(*this, fresh, extents.shape());
}

void ArrayBase::borrow(void* memory, Indices list) {
    const Extents extents = checked(list, element_bytes);
    const bool is_empty = extents.bytes() == 0;
    if (!memory && !is_empty)
        throw Error("array" + extents.text() + " is a view of a null pointer");
    Handles::attach(*this, is_empty ? nullptr : Storage::borrow(memory, extents.bytes()),
                    extents.shape());
}

void ArrayBase::unshare() {
    if (!storage) return;
    const auto copy = Storage::allocate(byte_size(), Contents::any);
    if (!copy)
        throw Error("a clone needs " + std::to_string(byte_size()) + " bytes: out of memory");
    std::memcpy(copy->to_host(Access::write), readable(), byte_size());
    storage = copy;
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
    const int rank = static_cast<int>(indices.size());
    std::vector<std::int64_t> extents(rank);
    for (int i = 0; i < rank; ++i) extents[i] = extent(rank, i);
    throw Error("index " + bracketed(indices) + " is outside array" + bracketed(extents));
}

void ArrayBase::recv_dev() const {
    if (!storage) return;
    // A view's owner may have written to it since it was sent.
    if (!Handles::storage(*this)->is_borrowed())
        Handles::storage(*this)->distrust(HostSide::on_host);
    fetch(false);
}

} // namespace Bacon::inline BACON_ABI::detail
