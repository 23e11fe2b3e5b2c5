#include "plugin/any_array.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

template <class Use>
void with_list(const ArrayExtents& all, int rank, Use use) {
    switch (rank) {
    case 1: return use(Indices{all[0]});
    case 2: return use(Indices{all[0], all[1]});
    case 3: return use(Indices{all[0], all[1], all[2]});
    default: return use(Indices{all[0], all[1], all[2], all[3]});
    }
}

} // namespace

ArrayExtents AnyArray::extents() const {
    ArrayExtents all{};
    for (int i = 0; i < rank; ++i) all[i] = static_cast<int>(extent(rank, i));
    return all;
}

void AnyArray::resize(const ArrayExtents& extents) {
    with_list(extents, rank, [&](Indices list) { allocate(list); });
}

void AnyArray::view(void* memory, const ArrayExtents& extents) {
    with_list(extents, rank, [&](Indices list) { borrow(memory, list); });
}

} // namespace Bacon::inline BACON_ABI::detail
