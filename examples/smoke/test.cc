#include "gen/Smoke.hh"

#include <gtest/gtest.h>

#include <algorithm>

namespace {

double mean_row(const Bacon::Image2D<float>& smoke) {
    double total = 0, moment = 0;
    for (int row = 0; row < smoke.rows(); ++row)
        for (int col = 0; col < smoke.cols(); ++col) {
            total += smoke.get(row, col);
            moment += smoke.get(row, col) * static_cast<double>(row);
        }
    return moment / total;
}

TEST(Smoke, StartsAtItsSourceAndRises) {
    EXPECT_NEAR(mean_row(Smoke().simulate(64, 1)), 0.68 * 64, 0.5);
    EXPECT_LT(mean_row(Smoke().simulate(64, 200, 10)), 0.68 * 64 - 5);
}

TEST(Smoke, IsNeverThickerThanAtItsSource) {
    const auto smoke = Smoke().simulate(48, 60, 10);
    const auto [least, most] = std::minmax_element(smoke.begin(), smoke.end());
    EXPECT_GE(*least, 0);
    EXPECT_NEAR(*most, 1, 1e-2);
}

} // namespace
