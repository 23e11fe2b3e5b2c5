#include "everyday/driver/table.hh"
#include "gen/HeldOutSparse.hh"

namespace everyday::held_out_sparse {
namespace {

using Kernels = HeldOutSparse;

void csr_matrix(int rows, int cols, In<int> starts, In<int> columns, In<float> values,
                In<float> dense, Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        float* out = result + row * cols;
        std::fill_n(out, cols, 0);
        for (int k = starts[row]; k < starts[row + 1]; ++k)
            for (int col = 0; col < cols; ++col)
                out[col] += values[k] * dense[columns[k] * cols + col];
    }
}

void banded_vector(int count, int size, In<float> bands, In<int> offsets, In<float> v,
                   Out<float> result) {
    constexpr int block = 2048;
#pragma omp parallel for
    for (int start = 0; start < size; start += block) {
        const int end = std::min(start + block, size);
        std::fill(result + start, result + end, 0);
        for (int d = 0; d < count; ++d) {
            const int offset = offsets[d], last = std::min(end, size - offset);
            for (int i = std::max(start, -offset); i < last; ++i)
                result[i] += bands[d * size + i] * v[i + offset];
        }
    }
}

auto csr_and_matrix(int rows, int cols) {
    const Pattern pattern = sparse_pattern(rows, 12, rows);
    return Inputs(pattern.starts, pattern.columns, noise(pattern.entries()), noise(rows, cols))
        .to(Floats(rows * cols));
}

auto bands_and_vector(int count, int size) {
    return Inputs(noise(count, size), randomised(Ints(count), -1000, 1000), noise(size))
        .to(Floats(size));
}

const Family family("sparse", Part::held_out,
                    {
                        row("csr_matrix", "CSR matrix times dense matrix", {15000, 48},
                            csr_and_matrix, loops(csr_matrix), &Kernels::csr_matrix),
                        row("banded_vector", "banded matrix times vector", {7, 600001},
                            bands_and_vector, loops(banded_vector), &Kernels::banded_vector),
                    });

} // namespace
} // namespace everyday::held_out_sparse
