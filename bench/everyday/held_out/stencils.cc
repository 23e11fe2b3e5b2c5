#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutStencils.hh"

namespace everyday::held_out_stencils {
namespace {

using Kernels = HeldOutStencils;

void wave(int rows, int cols, In<float> now, In<float> before, In<float> speed, Out<float> next) {
#pragma omp parallel for
    for (int row = 2; row < rows - 2; ++row)
        for (int i = row * cols + 2; i < (row + 1) * cols - 2; ++i) {
            const float near = now[i - cols] + now[i + cols] + now[i - 1] + now[i + 1];
            const float far = now[i - 2 * cols] + now[i + 2 * cols] + now[i - 2] + now[i + 2];
            next[i] =
                2 * now[i] - before[i] + speed[i] * speed[i] * (16 * near - far - 60 * now[i]) / 12;
        }
}

void cube_mean(int deep, int rows, int cols, In<float> volume, Out<float> result) {
#pragma omp parallel for
    for (int z = 0; z < deep; ++z)
        for (int y = 0; y < rows; ++y) {
            const float* lines[9];
            for (int i = 0; i < 9; ++i)
                lines[i] =
                    volume +
                    (clamped(z + i / 3 - 1, deep) * rows + clamped(y + i % 3 - 1, rows)) * cols;
            along_row(cols, 1, clamped, [=](int x, auto at) {
                float total = 0;
#pragma GCC unroll 9
                for (const float* line : lines) total += line[at(-1)] + line[x] + line[at(1)];
                result[(z * rows + y) * cols + x] = total / 27;
            });
        }
}

void gray_scott(int rows, int cols, In<float2> cells, Out<float2> next) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float2* up = cells + wrapped(row - 1, rows) * cols;
        const float2* here = cells + row * cols;
        const float2* down = cells + wrapped(row + 1, rows) * cols;
        float2* out = next + row * cols;
        along_row(cols, 1, wrapped, [=](int col, auto at) {
            const float u = here[col].x, v = here[col].y;
            const float spread_u = up[col].x + down[col].x + here[at(-1)].x + here[at(1)].x - 4 * u;
            const float spread_v = up[col].y + down[col].y + here[at(-1)].y + here[at(1)].y - 4 * v;
            out[col].x = u + 0.2F * spread_u - u * v * v + 0.04F * (1 - u);
            out[col].y = v + 0.1F * spread_v + u * v * v - 0.1F * v;
        });
    }
}

void divergence(int deep, int rows, int cols, In<float> u, In<float> v, In<float> w,
                Out<float> result) {
#pragma omp parallel for
    for (int z = 0; z < deep; ++z)
        for (int y = 0; y < rows; ++y)
            for (int x = 0; x < cols; ++x) {
                const int i = (z * rows + y) * (cols + 1) + x;
                const int j = (z * (rows + 1) + y) * cols + x;
                const int k = (z * rows + y) * cols + x;
                result[k] = u[i + 1] - u[i] + v[j + cols] - v[j] + w[k + rows * cols] - w[k];
            }
}

const Family
    family("stencils", Part::held_out,
           {
               row(
                   "wave", "wave step, fourth order", {2000, 2003},
                   [](int rows, int cols) {
                       return Inputs(noise(rows, cols), noise(rows, cols), noise(rows, cols))
                           .to(Floats(rows * cols));
                   },
                   loops(wave), &Kernels::wave),
               row(
                   "cube_mean", "27-point mean, clamped", {100, 100, 100},
                   [](int deep, int rows, int cols) {
                       return Inputs(randomised(Bacon::Image3D<float>(deep, rows, cols)))
                           .to(Floats(deep * rows * cols));
                   },
                   loops(cube_mean), &Kernels::cube_mean),
               row(
                   "gray_scott", "reaction and diffusion, wrapped", {900, 1100},
                   [](int rows, int cols) {
                       return Inputs(randomised(Array2D<float2>(rows, cols), 0, 1))
                           .to(Array<float2>(rows * cols));
                   },
                   loops(gray_scott), &Kernels::gray_scott),
               row(
                   "divergence", "divergence on a staggered grid", {150, 128, 64},
                   [](int deep, int rows, int cols) {
                       return Inputs(noise(deep, rows, cols + 1), noise(deep, rows + 1, cols),
                                     noise(deep + 1, rows, cols))
                           .to(Floats(deep * rows * cols));
                   },
                   loops(divergence), &Kernels::divergence),
           });

} // namespace
} // namespace everyday::held_out_stencils
