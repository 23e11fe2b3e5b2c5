#include "gen/CrossCorrelation.hh"

#include <gtest/gtest.h>

TEST(CrossCorrelation, MatchesValuesWorkedOutByHand) {
    CrossCorrelation kernels;
    const Bacon::Array scores = kernels.correlate({3, {1, 2, 3}}, {4, {0, 1, 2, 3}}, 2);
    EXPECT_EQ(std::vector(scores.begin(), scores.end()), (std::vector<float>{0, 3, 8, 14, 8}));
    EXPECT_EQ(kernels.highest(scores, 2).lag, 1);
    EXPECT_EQ(kernels.highest(scores, 2).score, 14);
}

TEST(CrossCorrelation, FindsAShiftEitherWay) {
    std::vector<float> noise(5000);
    for (float& sample : noise) sample = random() % 21 - 10;
    const auto part = [&](int start) { return Bacon::Array<float>::view(&noise[start], 4001); };
    CrossCorrelation kernels;
    EXPECT_EQ(kernels.highest(kernels.correlate(part(137), part(0), 300), 300).lag, 137);
    EXPECT_EQ(kernels.highest(kernels.correlate(part(0), part(251), 300), 300).lag, -251);
}

TEST(CrossCorrelation, ATieGoesToTheLowestLag) {
    EXPECT_EQ(CrossCorrelation().highest(Bacon::Array<float>(2001), 1000).lag, -1000);
}
