#include "gen/Chessboard.hh"

#include <gtest/gtest.h>

TEST(Chessboard, SquaresAlternateBothWaysFromALightCorner) {
    const Bacon::Array2D board = Chessboard().chessboard();
    ASSERT_EQ(board.rows(), 8);
    ASSERT_EQ(board.cols(), 8);
    EXPECT_EQ(board.get(0, 0), 255);
    for (int line = 0; line < 8; ++line) {
        for (int step = 1; step < 8; ++step) {
            EXPECT_EQ(board.get(line, step), 255 - board.get(line, step - 1));
            EXPECT_EQ(board.get(step, line), 255 - board.get(step - 1, line));
        }
    }
}
