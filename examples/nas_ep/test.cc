#include "gen/NasEp.hh"

#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

TEST(NasEp, ClassSGivesThePublishedSums) {
    constexpr long pairs = 1L << 24;
    Bacon::Array<int> rings(10);
    const Bacon::double2 sums = NasEp().sum_deviates(pairs, rings);
    EXPECT_NEAR(sums.x / -3.247834652034740e3, 1, 1e-8);
    EXPECT_NEAR(sums.y / -6.958407078382297e3, 1, 1e-8);

    // A pair counts if it falls in the unit disc, and is in ring 0 if both deviates are within 1.
    const double counted = std::reduce(rings.begin(), rings.end());
    EXPECT_NEAR(counted / pairs, std::numbers::pi / 4, 1e-3);
    EXPECT_NEAR(rings.get(0) / counted, 0.682689 * 0.682689, 1e-3);
}
