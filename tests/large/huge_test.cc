// Arrays of more than 2^31 and more than 2^32 elements.
#include "gen/Huge.hh"

#include <gtest/gtest.h>

namespace {

void expect_right_to_the_end(int n) {
    Huge kernels;
    const Bacon::Array2D grid = kernels.diagonals(n);
    ASSERT_EQ(grid.size(), std::size_t(n) * n);
    const Bacon::Array edges = kernels.read_the_edges(grid);
    for (int i = 0; i < n; ++i) {
        ASSERT_EQ(grid.get(i, i), 2 * i % 251);
        const int x = (n - 1 + i) % 251;
        ASSERT_EQ(edges.get(i), 1001 * x + 1'000'000 * ((2 * n - 2 - x) % 251)) << i;
    }
}

TEST(Huge, TwoGigabytes) { expect_right_to_the_end(46'341); }

TEST(Huge, FourGigabytes) { expect_right_to_the_end(65'537); }

} // namespace
