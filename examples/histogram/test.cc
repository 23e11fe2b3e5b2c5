#include "gen/Histogram.hh"

#include <gtest/gtest.h>

#include <cmath>

namespace {

std::vector<int> counts(const Bacon::Array<float>& values, Histogram::Interval interval, int bins) {
    const Bacon::Array result = Histogram().histogram(values, interval, bins);
    return {result.begin(), result.end()};
}

TEST(Histogram, CountsBothEndsAndNothingBeyondThem) {
    const Bacon::Array<float> values(9, {0, 0.5, 1, 1.5, 1.9, 4, -0.1, 4.1, NAN});
    EXPECT_EQ(counts(values, {0, 4}, 4), (std::vector{2, 3, 0, 1}));
}

TEST(Histogram, CountsEveryOneOfManyValues) {
    Bacon::Array<float> values(300'003);
    for (int i = 0; i < values.cols(); ++i) values.set(i, i % 3 == 0 ? -2 : 7);
    values.set(200'000, 10);
    const Histogram::Interval span = Histogram().span(values);
    EXPECT_EQ(span.low, -2);
    EXPECT_EQ(span.high, 10);
    EXPECT_EQ(counts(values, span, 6), (std::vector{100'001, 0, 0, 0, 200'001, 1}));
}

} // namespace
