#include "cluster/merge.hh"

#include "../runtime/kernels.hh"

#include <Bacon/Cluster.hh>

#include <gtest/gtest.h>

#include <algorithm>

using namespace Bacon::detail;

namespace {

TEST(Huge, OneRankSendsMoreThanFourGigabytes) {
    MpiRanks ranks(MPI_COMM_WORLD);
    Agreement agreement(ranks, by_hand::scale_info);
    Bacon::Array<int> array(1'100'000'000);
    if (ranks.rank == 1)
        for (int next = 0; int& element : array) element = next++;
    EXPECT_TRUE(merge_changes(agreement, {reinterpret_cast<char*>(array.ptr()), array.byte_size()},
                              nullptr, sizeof(int)));
    agreement.conclude();
    int next = 0;
    EXPECT_TRUE(std::ranges::all_of(array, [&](int element) { return element == next++; }));
}

} // namespace
