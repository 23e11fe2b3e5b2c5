#include "everyday/driver/data.hh"

#include <algorithm>
#include <vector>

namespace everyday {
namespace {

std::uint64_t random_state = 1;

} // namespace

void restart_random() { random_state = 1; }

// <random> would take seconds over the larger inputs.
double random_in(double low, double high) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * static_cast<std::uint32_t>(random_state >> 32) * 0x1p-32;
}

Floats noise(int size) { return randomised(Floats(size)); }

Array2D<float> noise(int rows, int cols) { return randomised(Array2D<float>(rows, cols)); }

Array3D<float> noise(int deep, int rows, int cols) {
    return randomised(Array3D<float>(deep, rows, cols));
}

Image2D<Byte> grey_picture(int rows, int cols) {
    return randomised(Image2D<Byte>(rows, cols), 0, 256);
}

Array3D<Byte> interleaved_picture(int rows, int cols) {
    return randomised(Array3D<Byte>(rows, cols, 3), 0, 256);
}

Array2D<uchar4> rgba_picture(int rows, int cols) {
    return randomised(Array2D<uchar4>(rows, cols), 0, 256);
}

Ints indices(int size, int limit) { return randomised(Ints(size), 0, limit); }

Pattern sparse_pattern(int rows, int mean_length, int reach) {
    std::vector<int> starts{0};
    std::vector<int> columns;
    for (int row = 0; row < rows; ++row) {
        const int length = static_cast<int>(random_in(1, 2 * mean_length));
        for (int i = 0; i < length; ++i)
            columns.push_back(
                static_cast<int>(random_in(std::max(row - reach, 0), std::min(row + reach, rows))));
        const auto first = columns.begin() + starts.back();
        std::sort(first, columns.end());
        columns.erase(std::unique(first, columns.end()), columns.end());
        starts.push_back(static_cast<int>(columns.size()));
    }
    return {Ints(starts), Ints(columns)};
}

} // namespace everyday
