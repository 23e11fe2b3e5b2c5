#include "common/CommandLine.hh"
#include "gen/Product.hh"

#include <iostream>

static void multiply(int n) {
    Product kernels;
    Bacon::Array2D<float> a(2, 3, {1, 2, 3, 4, 5, 6});
    Bacon::Array2D<float> b(3, 2, {7, 8, 9, 10, 11, 12});
    Bacon::Array2D c = kernels.multiply(a, b);
    c.write_items(&std::cout);

    Bacon::Array2D<float> large(n, n);
    large.fill_random();
    Bacon::Timer timer;
    c = kernels.multiply(large, large);
    std::cout << n << " x " << n << ": " << 2e-9 * n * n * n / timer.time() << " GFLOP/s\n";
}

int main(int argc, char** argv) {
    int size = 1500;
    return examples::run(
        argc, argv, "Prints the product of two small matrices, then times two large ones.",
        {{"size", &size, "rows and columns of the large matrices"}}, [&] { multiply(size); });
}
