// What the ranks tell each other, with kernels written by hand or none at all.
#include "../runtime/helpers.hh"

#include "cluster/merge.hh"

#include <Bacon/Cluster.hh>

#include <algorithm>
#include <random>
#include <utility>

using namespace Bacon;
using namespace Bacon::detail;

namespace {

class Exchange : public testing::Test {
  protected:
    template <class T>
    bool merge(std::vector<T>& array, const T* before, std::size_t element_bytes = sizeof(T)) {
        Agreement agreement(ranks, by_hand::scale_info);
        const bool merged = merge_changes(
            agreement, {reinterpret_cast<char*>(array.data()), array.size() * sizeof(T)},
            reinterpret_cast<const char*>(before), element_bytes);
        agreement.conclude();
        return merged;
    }

    MpiRanks ranks{MPI_COMM_WORLD};
    const Kernel kernels{Cluster(MPI_COMM_WORLD)};
    const bool is_last = ranks.rank == ranks.size - 1;
};

TEST_F(Exchange, MergesElementsOfAnySizeInAnyPattern) {
    std::mt19937 random(1);
    for (const std::size_t bytes : {1, 4, 12, 100}) {
        for (const std::size_t stretch : {1, 7, 5000}) {
            const std::size_t count = (stretch == 5000 ? 1'500'000 : 30'000) / bytes;
            std::vector<uchar> before(count * bytes);
            for (uchar& byte : before) byte = random() % 3;
            std::vector<uchar> mine = before;
            std::vector<uchar> all = before;
            for (std::size_t i = 0, writer = 0; i < all.size(); ++i) {
                if (i % (stretch * bytes) == 0) writer = random() % (ranks.size + 1); // Or nobody.
                const uchar value = random() % 3;
                if (std::cmp_less(writer, ranks.size)) all[i] = value;
                if (std::cmp_equal(writer, ranks.rank)) mine[i] = value;
            }
            EXPECT_TRUE(merge(mine, before.data(), bytes));
            EXPECT_TRUE(mine == all) << bytes << " bytes, in stretches of " << stretch;
        }
    }
}

TEST_F(Exchange, AcceptsEqualWritesToOneElementButNeverMixesOthers) {
    Ints flags{0, 7};
    EXPECT_TRUE(merge<int>(flags, nullptr));
    EXPECT_EQ(flags, (Ints{0, 7}));
    Ints contested{is_last ? 0x100 : 0x001};
    EXPECT_EQ(merge<int>(contested, nullptr), ranks.size == 1);
}

TEST_F(Exchange, DealsEachGroupOnceWithItsOwnIndices) {
    const KernelInfo info = by_hand::plain_kernel("place", R"(
        kernel void place(FAULT, global int* out, int rank) {
            size_t place = 0, digits = 0;
            for (int axis = 2; axis >= 0; --axis) {
                place = place * get_global_size(axis) + get_global_id(axis);
                digits = digits * 100 + get_num_groups(axis) * 10 + get_group_id(axis);
            }
            out[2 * place] += digits;
            out[2 * place + 1] = rank;
        })",
                                                  3);
    Call call(kernels, info);
    Buffer& out = call.allocate("out", {}, sizeof(int), {7 * 6 * 6, 2}, Contents::zero);
    call.launch({{6, 6, 7}, {2, 3, 1}, true, Spread::across_ranks},
                {{out, Access::read_write}, ranks.rank});
    call.finish();
    Array2D<int> seen;
    out.share_with(seen);
    Ints instances(ranks.size);
    for (int place = 0; place < seen.rows(); ++place) {
        EXPECT_EQ(seen.get(place, 0),
                  702030 + place / 36 * 10000 + place / 6 % 6 / 3 * 100 + place % 6 / 2);
        ++instances[seen.get(place, 1)];
    }
    EXPECT_LE(std::ranges::max(instances) - std::ranges::min(instances), 6);
}

TEST_F(Exchange, TellsEveryRankOfOneThatLeavesACall) {
    if (ranks.size == 1) return;
    Call call(kernels, by_hand::scale_info);
    if (!is_last) {
        EXPECT_ERROR(call.finish(),
                     "in scale: rank " + std::to_string(ranks.size - 1) + " left the call");
    }
}

TEST_F(Exchange, NoticesRanksThatCallDifferentKernels) {
    if (ranks.size == 1) return;
    Call call(kernels, ranks.rank == 1 ? by_hand::blur_info : by_hand::scale_info);
    EXPECT_ERROR_WITH(call.finish(), "in blur: ranks 0 and 1 differ in which kernel to call");
}

TEST_F(Exchange, LeavesTheCallersMessagesAlone) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (ranks.rank == 0) MPI_Ibarrier(MPI_COMM_WORLD, &request);
    Call(kernels, by_hand::scale_info).finish();
    if (ranks.rank != 0) MPI_Ibarrier(MPI_COMM_WORLD, &request);
    EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    EXPECT_ERROR(Cluster{MPI_COMM_NULL}, "a Cluster needs a valid communicator");
}

} // namespace
