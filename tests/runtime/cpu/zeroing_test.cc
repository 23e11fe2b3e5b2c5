#include "cpu/zeroing.hh"

#include <gtest/gtest.h>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Storage that is known to be zero, on memory from the pool that is not.
std::shared_ptr<Storage> dirty_storage(std::size_t bytes) {
    std::fill_n(Storage::allocate(bytes, Contents::any)->to_host(Access::write), bytes, 1);
    return Storage::allocate(bytes, Contents::zero);
}

TEST(Zeroing, ClearsExactlyWhatIsOutsideTheBox) {
    const std::array<std::size_t, 3> sizes{5, 101, 1003};
    for (const BoxOfBytes& box :
         {BoxOfBytes{sizes, {1, 2, 3}, {4, 100, 1000}}, BoxOfBytes{sizes, {0, 0, 0}, {5, 50, 1003}},
          BoxOfBytes{sizes, {0, 0, 0}, sizes}, BoxOfBytes{sizes}}) {
        const auto storage = dirty_storage(sizes[0] * sizes[1] * sizes[2]);
        zero_around(*storage, box);
        const char* bytes = storage->to_host(Access::read);
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < storage->size(); ++i) {
            const std::array place{i / sizes[2] / sizes[1], i / sizes[2] % sizes[1], i % sizes[2]};
            bool is_inside = true;
            for (int axis = 0; axis < 3; ++axis)
                is_inside &= box.begin[axis] <= place[axis] && place[axis] < box.end[axis];
            wrong += bytes[i] != (is_inside ? 1 : 0) ? 1 : 0;
        }
        EXPECT_EQ(wrong, 0U);
    }
}

TEST(Zeroing, LeavesWhatHasBeenWritten) {
    const auto storage = Storage::allocate(100, Contents::zero);
    storage->to_host(Access::write)[7] = 5;
    zero_around(*storage, {.sizes = {1, 1, 100}});
    EXPECT_EQ(storage->to_host(Access::read)[7], 5);
}

} // namespace
} // namespace Bacon::inline BACON_ABI::detail
