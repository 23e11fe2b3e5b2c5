#include "gen/Stencils.hh"
#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"

namespace everyday::stencils {
namespace {

void smooth(int size, In<float> a, Out<float> result) {
    result[0] = 0.75F * a[0] + 0.25F * a[1];
#pragma omp parallel for
    for (int i = 1; i < size - 1; ++i)
        result[i] = 0.25F * a[i - 1] + 0.5F * a[i] + 0.25F * a[i + 1];
    result[size - 1] = 0.25F * a[size - 2] + 0.75F * a[size - 1];
}

void heat(int rows, int cols, In<float> u, Out<float> next) {
    std::copy_n(u, cols, next);
#pragma omp parallel for
    for (int row = 1; row < rows - 1; ++row) {
        const int first = row * cols, last = first + cols - 1;
        next[first] = u[first];
        for (int i = first + 1; i < last; ++i)
            next[i] = u[i] + 0.2F * (u[i - cols] + u[i + cols] + u[i - 1] + u[i + 1] - 4 * u[i]);
        next[last] = u[last];
    }
    std::copy_n(u + (rows - 1) * cols, cols, next + (rows - 1) * cols);
}

void life(int rows, int cols, In<Byte> board, Out<Byte> next) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const Byte* up = board + wrapped(row - 1, rows) * cols;
        const Byte* here = board + row * cols;
        const Byte* down = board + wrapped(row + 1, rows) * cols;
        Byte* out = next + row * cols;
        along_row(cols, 1, wrapped, [=](int col, auto at) {
            const Byte neighbours = up[at(-1)] + up[col] + up[at(1)] + here[at(-1)] + here[at(1)] +
                                    down[at(-1)] + down[col] + down[at(1)];
            out[col] = (neighbours == 3) | ((neighbours == 2) & here[col]);
        });
    }
}

void laplacian(int deep, int rows, int cols, In<float> u, Out<float> result) {
    const int slice = rows * cols;
#pragma omp parallel for
    for (int z = 1; z < deep - 1; ++z)
        for (int y = 1; y < rows - 1; ++y)
            for (int x = 1; x < cols - 1; ++x) {
                const int i = z * slice + y * cols + x;
                result[i] = u[i - slice] + u[i + slice] + u[i - cols] + u[i + cols] + u[i - 1] +
                            u[i + 1] - 6 * u[i];
            }
}

void advect(int rows, int cols, In<float> dye, In<float> wind_x, In<float> wind_y,
            Out<float> next) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* up = dye + wrapped(row - 1, rows) * cols;
        const float* here = dye + row * cols;
        const float* down = dye + wrapped(row + 1, rows) * cols;
        along_row(cols, 1, wrapped, [=](int col, auto at) {
            const float u = wind_x[row * cols + col], v = wind_y[row * cols + col];
            const float left = here[col] - here[at(-1)], right = here[at(1)] - here[col];
            const float above = here[col] - up[col], below = down[col] - here[col];
            next[row * cols + col] =
                here[col] - 0.4F * (std::max(u, 0.0F) * left + std::min(u, 0.0F) * right +
                                    std::max(v, 0.0F) * above + std::min(v, 0.0F) * below);
        });
    }
}

void red_black(int rows, int cols, In<float> source, int colour, Out<float> u) {
#pragma omp parallel for
    for (int row = 1; row < rows - 1; ++row)
        for (int col = 1 + (row + 1 + colour) % 2; col < cols - 1; col += 2) {
            const int i = row * cols + col;
            u[i] = 0.25F * (u[i - cols] + u[i + cols] + u[i - 1] + u[i + 1] - source[i]);
        }
}

void coarsen(int rows, int cols, In<double> fine, Out<double> coarse) {
    const int width = (cols - 1) / 2;
#pragma omp parallel for
    for (int row = 0; row < (rows - 1) / 2; ++row)
        for (int col = 0; col < width; ++col) {
            const double* p = fine + (2 * row + 1) * cols + 2 * col + 1;
            const double edges = p[-cols] + p[cols] + p[-1] + p[1];
            const double corners = p[-cols - 1] + p[-cols + 1] + p[cols - 1] + p[cols + 1];
            coarse[row * width + col] = (4 * p[0] + 2 * edges + corners) / 16;
        }
}

void blur(int rows, int cols, In<float> image, Out<float> result) {
    static constexpr float binomial[] = {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* lines[5];
        for (int i = 0; i < 5; ++i) lines[i] = image + clamped(row + i - 2, rows) * cols;
        along_row(cols, 2, clamped, [=](int col, auto at) {
            float total = 0;
#pragma GCC unroll 5
            for (int i = 0; i < 5; ++i)
                for (int j = 0; j < 5; ++j)
                    total += binomial[i] * binomial[j] * lines[i][at(j - 2)];
            result[row * cols + col] = total;
        });
    }
}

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

const Family family(
    "stencils", Part::tuning,
    {
        row("smooth", "three-point smoothing, clamped", {3000001}, vector_to_vector, loops(smooth),
            &Stencils::smooth),
        row("heat", "heat step, fixed border", {1500, 1500}, grid_to_grid, loops(heat),
            &Stencils::heat, spelling("flat range", &Stencils::heat_flat),
            spelling("helper functions", &Stencils::heat_by_helpers))
            .swept_around({4000, 4000}),
        row(
            "life", "Life on a torus", {2500, 3000},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<Byte>(rows, cols), 0, 1.5)).to(Bytes(rows * cols));
            },
            loops(life), &Stencils::life, spelling("continue", &Stencils::life_by_continue),
            spelling("written out, wrapped by ?:", &Stencils::life_written_out)),
        row("laplacian", "seven-point Laplacian", {192, 192, 192}, volume_to_volume,
            loops(laplacian), &Stencils::laplacian,
            spelling("int3 and an early return", &Stencils::laplacian_by_early_return),
            spelling("loop over depth", &Stencils::laplacian_by_columns)),
        row(
            "advect", "upwind advection, wrapped", {1024, 1024},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(rows, cols), noise(rows, cols))
                    .to(Floats(rows * cols));
            },
            loops(advect), &Stencils::advect),
        row(
            "red_black", "red-black Gauss-Seidel, in place", {1301, 1301},
            [](int rows, int cols) { return Inputs(noise(rows, cols), 1).to(noise(rows, cols)); },
            loops(red_black), &Stencils::red_black),
        row(
            "coarsen", "multigrid restriction, in doubles", {1537, 1537},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<double>(rows, cols)))
                    .to(Array2D<double>((rows - 1) / 2, (cols - 1) / 2));
            },
            loops(coarsen), &Stencils::coarsen)
            .within({1e-12, 1e-12}),
        row(
            "blur", "5 x 5 Gaussian blur, clamped", {1080, 1920},
            [](int rows, int cols) {
                return Inputs(randomised(Image2D<float>(rows, cols))).to(Floats(rows * cols));
            },
            loops(blur), &Stencils::blur,
            spelling("clamp() on an Array2D", &Stencils::blur_by_clamp),
            spelling("one loop with / and %", &Stencils::blur_in_one_loop)),
        row(
            "wave", "wave step, fourth order", {2000, 2003},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(rows, cols), noise(rows, cols))
                    .to(Floats(rows * cols));
            },
            loops(wave), &Stencils::wave),
        row(
            "cube_mean", "27-point mean, clamped", {100, 100, 100},
            [](int deep, int rows, int cols) {
                return Inputs(randomised(Bacon::Image3D<float>(deep, rows, cols)))
                    .to(Floats(deep * rows * cols));
            },
            loops(cube_mean), &Stencils::cube_mean),
        row(
            "gray_scott", "reaction and diffusion, wrapped", {900, 1100},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<float2>(rows, cols), 0, 1))
                    .to(Array<float2>(rows * cols));
            },
            loops(gray_scott), &Stencils::gray_scott),
        row(
            "divergence", "divergence on a staggered grid", {150, 128, 64},
            [](int deep, int rows, int cols) {
                return Inputs(noise(deep, rows, cols + 1), noise(deep, rows + 1, cols),
                              noise(deep + 1, rows, cols))
                    .to(Floats(deep * rows * cols));
            },
            loops(divergence), &Stencils::divergence),
    });

} // namespace
} // namespace everyday::stencils
