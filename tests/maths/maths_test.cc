// The simd variant's own functions keep to OpenCL's bounds on their errors.
#include "gen/Maths.hh"
#include "ulps.hh"

#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <random>

namespace {

TEST(Maths, StaysWithinOpenClsBounds) {
    std::vector<float> x;
    std::vector<float> y;
    const auto add = [&](float a, float b) {
        x.push_back(a);
        y.push_back(b);
    };
    const std::array special{0.0F,  -0.0F,   1.0F, -1.0F,   0.5F,     3.0F,      1e-4F, 1e-40F,
                             88.7F, -103.0F, 3e9F, FLT_MAX, INFINITY, -INFINITY, NAN};
    for (const float a : special)
        for (const float b : special) add(b, a);
    std::mt19937 random(1);
    const auto within = [&](float low, float high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    for (int i = 0; i < 50000; ++i) {
        add(std::bit_cast<float>(static_cast<std::uint32_t>(random())), within(-2, 2));
        add(within(-110, 110), within(-20, 20));
        add(within(0, 2), within(-200, 200));
        add(static_cast<float>(i % 7000 * M_PI / 2), within(-8, 8));
    }
    const int size = static_cast<int>(x.size());
    const auto results =
        Maths().evaluate(Bacon::Array<float>(size, x), Bacon::Array<float>(size, y));
    for (int i = 0; i < size; ++i) {
        const double a = x[i];
        ASSERT_LE(ulps(results.get(0, i), std::exp(a)), 3) << "exp " << a;
        ASSERT_LE(ulps(results.get(1, i), std::log(a)), 3) << "log " << a;
        ASSERT_LE(ulps(results.get(2, i), std::sin(a)), 4) << "sin " << a;
        ASSERT_LE(ulps(results.get(3, i), std::cos(a)), 4) << "cos " << a;
        ASSERT_LE(ulps(results.get(4, i), std::pow(a, y[i])), 16) << "pow " << a << ", " << y[i];
        ASSERT_LE(ulps(results.get(5, i), std::tan(a)), 5) << "tan " << a;
    }
}

TEST(Maths, StaysWithinThemForDoubles) {
    std::vector<double> x{0.0, -0.0, M_PI / 2, 5e-324, 1e7, 1e22, DBL_MAX, INFINITY, NAN};
    std::mt19937_64 random(1);
    for (int i = 0; i < 20000; ++i) {
        x.push_back(std::uniform_real_distribution(-10.0, 10.0)(random));
        x.push_back(static_cast<double>(random() % 8'000'000) * M_PI / 2);
    }
    const auto results = Maths().sines_and_cosines(Bacon::Array<double>(x));
    for (int i = 0; i < results.cols(); ++i) {
        const long double a = x[i];
        ASSERT_LE(ulps(results.get(0, i), std::sin(a)), 4) << "sin " << a;
        ASSERT_LE(ulps(results.get(1, i), std::cos(a)), 4) << "cos " << a;
    }
    EXPECT_EQ(results.get(1, 0), 1);
    EXPECT_EQ(results.get(0, 2), 1);
}

TEST(Maths, IsExactWhereARotationOrAScaleMustBe) {
    const auto quarter = static_cast<float>(M_PI / 2);
    const Bacon::Array<float> x(7, {0, -0.0F, 1, quarter, -quarter, 2 * quarter, 4 * quarter});
    const auto results = Maths().evaluate(x, Bacon::Array<float>(7));
    for (const int zero : {0, 1}) {
        EXPECT_EQ(results.get(0, zero), 1);
        EXPECT_EQ(results.get(3, zero), 1);
    }
    EXPECT_EQ(results.get(1, 2), 0);
    EXPECT_EQ(results.get(2, 3), 1);
    EXPECT_EQ(results.get(2, 4), -1);
    EXPECT_EQ(results.get(3, 5), -1);
    EXPECT_EQ(results.get(3, 6), 1);
    for (int i = 0; i < 7; ++i) EXPECT_EQ(results.get(4, i), 1);
}

} // namespace
