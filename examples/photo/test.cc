#include "gen/Photo.hh"

#include <gtest/gtest.h>

namespace {

using Picture = Bacon::Array2D<Bacon::uchar4>;

constexpr Photo::Look neutral{1, 0, 0, 0, 1};

/// Dark on the left and bright on the right, and large enough for line buffers.
Picture two_halves(unsigned char dark, unsigned char bright) {
    Picture picture(600, 500);
    for (int row = 0; row < picture.rows(); ++row)
        for (int col = 0; col < picture.cols(); ++col) {
            const unsigned char grey = col < 250 ? dark : bright;
            picture.set(row, col, {grey, grey, grey, 255});
        }
    return picture;
}

TEST(Photo, ANeutralLookChangesNothing) {
    const Picture photo = two_halves(37, 201);
    EXPECT_TRUE(Photo().develop(photo, neutral) == photo);
}

TEST(Photo, ClarityStrengthensOnlyEdges) {
    Photo::Look look = neutral;
    look.clarity = 0.5F;
    const Picture developed = Photo().develop(two_halves(102, 153), look);
    for (int row = 0; row < developed.rows(); ++row) {
        ASSERT_EQ(developed.get(row, 240).x, 102);
        // 255 sqrt(0.16 - 0.5 * 0.2 * 0.4315), and the same above 0.36.
        ASSERT_EQ(developed.get(row, 249).x, 87);
        ASSERT_EQ(developed.get(row, 250).x, 162);
    }
}

TEST(Photo, AGlowSpreadsIntoTheDark) {
    Photo::Look look = neutral;
    look.glow = 1;
    const Picture developed = Photo().develop(two_halves(0, 255), look);
    for (int row = 0; row < developed.rows(); ++row) {
        ASSERT_EQ(developed.get(row, 230).x, 0);
        ASSERT_GT(developed.get(row, 245).x, 50);
    }
}

} // namespace
