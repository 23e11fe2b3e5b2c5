// Ranges large enough for whole tiles and whole groups, with some left over along every axis.
#include "gen/Tiles.hh"

#include <gtest/gtest.h>

#include <cstdlib>

namespace {

constexpr int rows = 261;
constexpr int cols = 139;
constexpr int depth = 37;

Bacon::Array2D<int> random_matrix(int height, int width) {
    Bacon::Array2D<int> matrix(height, width);
    matrix.fill_random();
    return matrix;
}

TEST(Tiles, AnUpdateInPlaceHappensOnce) {
    const auto a = random_matrix(rows, depth);
    const auto b = random_matrix(depth, cols);
    const auto before = random_matrix(rows, cols);
    auto c = before.clone();
    Tiles().add_product(a, b, c);
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) {
            int total = before.get(row, col);
            for (int k = 0; k < depth; ++k) total += a.get(row, k) * b.get(k, col);
            ASSERT_EQ(c.get(row, col), total) << row << ", " << col;
        }
    }
}

TEST(Tiles, OperandsMayLieEitherWay) {
    const auto a = random_matrix(depth, rows);
    const auto b = random_matrix(depth, cols);
    const auto c = Tiles().batched(a, b, 2);
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) {
            int total = 0;
            for (int k = 1; k < depth; ++k) total += a.get(k, row) * b.get(k, col);
            ASSERT_EQ(c.get(0, row, col), total) << row << ", " << col;
            ASSERT_EQ(c.get(1, row, col), total + 1) << row << ", " << col;
        }
    }
}

TEST(Tiles, AFlatOperandMayBeAMatrixOrAWindow) {
    if (std::getenv("BACON_VARIANT") != nullptr) GTEST_SKIP() << "simt packs no operand";
    const auto weights = random_matrix(rows, depth);
    for (const int step : {cols, 1}) {
        Bacon::Array<int> x(cols + (depth - 1) * step);
        x.fill_random();
        const auto y = Tiles().filter_bank(weights, x, cols, step);
        for (int col = 0; col < cols; ++col) {
            int total = 0;
            for (int k = 0; k < depth; ++k)
                total += weights.get(rows - 1, k) * x.get(col + k * step);
            ASSERT_EQ(y.get(rows - 1, col), total) << step << ", " << col;
        }
    }
}

} // namespace
