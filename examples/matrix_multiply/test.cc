#include "common/Matrices.hh"
#include "gen/Product.hh"

#include <gtest/gtest.h>

#include <array>

TEST(Product, MatchesValuesWorkedOutByHand) {
    EXPECT_TRUE(array_equals_debug(
        Product().multiply({2, 3, {1, 2, 3, 4, 5, 6}}, {3, 2, {7, 8, 9, 10, 11, 12}}),
        {2, 2, {58, 64, 139, 154}}));
}

TEST(Product, MatchesASerialLoopAtEverySize) {
    const std::array<int, 3> sizes[] = {{1, 1, 1},    {7, 13, 5}, {33, 65, 47},
                                        {97, 1, 101}, {2, 0, 2},  {0, 3, 4},
                                        {3, 4, 0},    {6, 9, 16}, {49, 300, 531}};
    for (const auto [rows, inner, cols] : sizes) {
        const auto left = examples::random_matrix(rows, inner);
        const auto right = examples::random_matrix(inner, cols);
        EXPECT_TRUE(array_equals_debug(Product().multiply(left, right),
                                       examples::serial_product(left, right)))
            << rows << " x " << inner << " x " << cols;
    }
}

TEST(Product, ThrowsWhenTheRightOperandIsTooShort) {
    EXPECT_THROW((void)Product().multiply({40, 40}, {39, 40}), Bacon::Error);
}
