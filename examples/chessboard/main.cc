// Prints the board that Chessboard.bc makes.
#include "gen/Chessboard.hh"

#include <iostream>

int main() {
    Chessboard kernels;
    Bacon::Array2D board = kernels.chessboard();
    for (int row = 0; row < board.rows(); ++row) {
        for (int col = 0; col < board.cols(); ++col)
            std::cout << (board.get(row, col) ? "##" : "  ");
        std::cout << '\n';
    }
}
