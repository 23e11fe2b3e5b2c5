#include "common/Matrices.hh"
#include "gen/BlockedProduct.hh"

#include <gtest/gtest.h>

// A `const` parameter is passed like any other.
using Matrix = Bacon::Array2D<cl_float>;
static_assert(
    std::is_same_v<decltype(&BlockedProduct::multiply),
                   Matrix (BlockedProduct::*)(const Matrix&, const Matrix&, cl_int) const>);

TEST(BlockedProduct, EqualsThePlainOneWhetherOrNotTilesFit) {
    for (const int tile : {2, 8}) {
        for (const int size : {1, 16, 37}) {
            const auto left = examples::random_matrix(size, 3 * size);
            const auto right = examples::random_matrix(3 * size, 2 * size);
            EXPECT_TRUE(array_equals_debug(BlockedProduct().multiply(left, right, tile),
                                           examples::serial_product(left, right)))
                << "tile " << tile << ", size " << size;
        }
    }
}

TEST(BlockedProduct, RefusesOperandsThatDoNotMatch) {
    EXPECT_THROW((void)BlockedProduct().multiply({4, 5}, {6, 4}, 2), Bacon::Error);
}
