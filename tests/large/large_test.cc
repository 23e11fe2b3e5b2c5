// Reductions and lists over more data than a language test can spell out.
#include "gen/Large.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace {

TEST(Reduce, AFloatSumIsAccurateAndRepeatsExactly) {
    Bacon::Array<float> values(3'000'017);
    double truth = 0;
    for (float& value : values) truth += value = std::ldexp(random() % 1000 + 1, -(random() % 20));
    Large kernels;
    const float first = kernels.sum(values);
    EXPECT_NEAR(first / truth, 1, 1e-5);
    for (int call = 0; call < 20; ++call) EXPECT_EQ(kernels.sum(values), first);
}

// 7919 is a prime, so each round of `count` instances visits every bin once.
TEST(Reduce, CountsIntoFewBinsAndIntoMillions) {
    for (const int count : {1, 256, 70'001, 3'000'000}) {
        const int rounds = 6'000'000 / count;
        const Bacon::Array bins = Large().count_bins(rounds * count, count);
        EXPECT_EQ(std::count(bins.begin(), bins.end(), rounds), count) << count << " bins";
    }
}

void expect_serial_list(int instances, int step, int pushes) {
    std::vector<int> expected;
    for (int instance = 0; instance < instances; instance += step)
        for (int i = 0; i < pushes; ++i) expected.push_back(instance * pushes + i);

    Bacon::Array<int> visits(instances);
    visits.fill(5);
    Bacon::Array<int> total(1, {9});
    const Bacon::Array found = Large().push_and_mark(visits, total, step, pushes);
    EXPECT_TRUE(std::ranges::equal(found, expected)) << found.size() << " elements";
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 6), instances);
    EXPECT_EQ(total.get(0), 9 + instances);
}

TEST(List, IsEmptyWithNoPushes) { expect_serial_list(100'003, 1, 0); }

TEST(List, IsInOrderWithOnePushInAHundred) { expect_serial_list(1'000'003, 100, 1); }

TEST(List, GrowsForFortyPushesEachWithoutRepeatingWrites) { expect_serial_list(50'021, 1, 40); }

} // namespace
