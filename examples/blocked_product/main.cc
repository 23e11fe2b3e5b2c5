#include "common/CommandLine.hh"
#include "common/Matrices.hh"
#include "gen/BlockedProduct.hh"

#include <iostream>

int main(int argc, char** argv) {
    int size = 500;
    int tile = 16;
    return examples::run(
        argc, argv, "Multiplies two matrices, tile by tile, through local memory.",
        {{"size", &size, "rows and columns of each matrix"},
         {"tile", &tile, "rows and columns of a tile, and of a group"}},
        [&] {
            BlockedProduct kernels;
            const auto matrix = examples::random_matrix(size, size);
            (void)kernels.multiply(matrix, matrix, tile); // The first call builds the kernel.
            Bacon::Timer timer;
            const Bacon::Array2D square = kernels.multiply(matrix, matrix, tile);
            std::cout << 2e-9 * size * size * size / timer.time()
                      << " GFLOP/s; the first element is " << square.get(0, 0) << '\n';
        });
}
