#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutStencils.hh"

#include <vector>

namespace everyday::held_out_stencils {
namespace {

using Kernels = HeldOutStencils;

constexpr int step_x[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr int step_y[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr float share[] = {4 / 9.0F,  1 / 9.0F,  1 / 9.0F,  1 / 9.0F, 1 / 9.0F,
                           1 / 36.0F, 1 / 36.0F, 1 / 36.0F, 1 / 36.0F};

template <class Column>
[[gnu::always_inline]] inline void collide(const float* const* lines, Column at, float omega,
                                           int plane, float* out) {
    float f[9], density = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
    for (int i = 0; i < 9; ++i) {
        f[i] = lines[i][at(-step_x[i])];
        density += f[i];
        ux += step_x[i] * f[i];
        uy += step_y[i] * f[i];
    }
    ux /= density;
    uy /= density;
#pragma GCC unroll 9
    for (int i = 0; i < 9; ++i) {
        const float along = step_x[i] * ux + step_y[i] * uy;
        const float settled = share[i] * density *
                              (1 + 3 * along + 4.5F * along * along - 1.5F * (ux * ux + uy * uy));
        out[i * plane] = f[i] + omega * (settled - f[i]);
    }
}

void lattice_boltzmann(int rows, int cols, In<float> cells, float omega, Out<float> next) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* lines[9];
        for (int i = 0; i < 9; ++i)
            lines[i] = cells + (i * rows + wrapped(row - step_y[i], rows)) * cols;
        float* out = next + row * cols;
        for (const int col : {0, cols - 1})
            collide(
                lines, [=](int offset) { return wrapped(col + offset, cols); }, omega, rows * cols,
                out + col);
#pragma GCC ivdep
        for (int col = 1; col < cols - 1; ++col)
            collide(
                lines, [=](int offset) { return col + offset; }, omega, rows * cols, out + col);
    }
}

void electric_field(int deep, int rows, int cols, In<float> hx, In<float> hy, In<Byte> materials,
                    In<float> gains, Out<float> ez) {
#pragma omp parallel for
    for (int z = 0; z < deep; ++z)
        for (int y = 1; y < rows; ++y) {
            const int first = (z * rows + y) * cols;
#pragma omp simd
            for (int i = first + 1; i < first + cols; ++i)
                ez[i] += gains[materials[i]] * (hy[i] - hy[i - 1] - hx[i] + hx[i - cols]);
        }
}

void jacobi(int rows, int cols, In<double> source, int sweeps, Out<double> result) {
    static std::vector<double> spare;
    spare.resize(rows * cols);
    double *u = result, *next = spare.data();
    if (sweeps % 2 == 1) std::swap(u, next);
    std::fill_n(u, rows * cols, 0);
#pragma omp parallel firstprivate(u, next)
    for (int sweep = 0; sweep < sweeps; ++sweep) {
#pragma omp for
        for (int row = 1; row < rows - 1; ++row)
            for (int i = row * cols + 1; i < (row + 1) * cols - 1; ++i)
                next[i] = 0.25 * (u[i - cols] + u[i + cols] + u[i - 1] + u[i + 1] + source[i]);
        std::swap(u, next);
    }
}

void perona_malik(int rows, int cols, In<float> u, float edge, Out<float> next) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const auto flow = [scale = 1 / (edge * edge)](float gap) {
            return gap / (1 + gap * gap * scale);
        };
        const float* up = u + clamped(row - 1, rows) * cols;
        const float* line = u + row * cols;
        const float* down = u + clamped(row + 1, rows) * cols;
        float* out = next + row * cols;
        along_row(cols, 1, clamped, [=](int col, auto at) {
            const float here = line[col];
            out[col] = here + 0.2F * (flow(up[col] - here) + flow(down[col] - here) +
                                      flow(line[at(-1)] - here) + flow(line[at(1)] - here));
        });
    }
}

void seismic(int deep, int rows, int cols, In<float> now, In<float> speed, In<float> weights,
             Out<float> other) {
    const int plane = rows * cols;
#pragma omp parallel for
    for (int z = 4; z < deep - 4; ++z)
        for (int y = 4; y < rows - 4; ++y) {
            const int first = z * plane + y * cols;
#pragma omp simd
            for (int i = first + 4; i < first + cols - 4; ++i) {
                float total = weights[0] * now[i];
#pragma GCC unroll 4
                for (int r = 1; r <= 4; ++r)
                    total +=
                        weights[r] * (now[i - r * plane] + now[i + r * plane] + now[i - r * cols] +
                                      now[i + r * cols] + now[i - r] + now[i + r]);
                other[i] = 2 * now[i] - other[i] + speed[i] * total;
            }
        }
}

double minmod(double a, double b) {
    return std::max(std::min(a, b), 0.0) + std::min(std::max(a, b), 0.0);
}

inline double flux(const double* u) {
    const double left = u[0] + 0.5 * minmod(u[0] - u[-1], u[1] - u[0]);
    const double right = u[1] - 0.5 * minmod(u[1] - u[0], u[2] - u[1]);
    return 0.25 * (left * left + right * right) -
           0.5 * std::max(std::abs(left), std::abs(right)) * (right - left);
}

void burgers(int size, In<double> u, double courant, Out<double> next) {
#pragma omp parallel for
    for (int i = 2; i < size - 2; ++i)
        next[i - 2] = u[i] - courant * (flux(u + i) - flux(u + i - 1));
}

auto fields_and_materials(int deep, int rows, int cols) {
    return Inputs(noise(deep, rows, cols), noise(deep, rows, cols),
                  randomised(Array3D<Byte>(deep, rows, cols), 0, 5), noise(5))
        .to(noise(deep, rows, cols));
}

auto pressures_and_speeds(int deep, int rows, int cols) {
    return Inputs(noise(deep, rows, cols), noise(deep, rows, cols), noise(5))
        .to(noise(deep, rows, cols));
}

const Family family(
    "stencils", Part::held_out,
    {
        row(
            "lattice_boltzmann", "lattice Boltzmann step, wrapped", {400, 1000},
            [](int rows, int cols) {
                return Inputs(randomised(Array3D<float>(9, rows, cols), 0.05, 0.2), 1.7F)
                    .to(Floats(9 * rows * cols));
            },
            loops(lattice_boltzmann), &Kernels::lattice_boltzmann),
        row("electric_field", "FDTD update with materials, in place", {121, 121, 121},
            fields_and_materials, loops(electric_field), &Kernels::electric_field),
        row(
            "jacobi", "50 Jacobi sweeps, in doubles", {258, 258},
            [](int rows, int cols) {
                return Inputs(randomised(Array2D<double>(rows, cols)), 50)
                    .to(Array<double>(rows * cols));
            },
            loops(jacobi), &Kernels::jacobi)
            .within({1e-12, 1e-12}),
        row(
            "perona_malik", "diffusion that keeps edges", {1800, 2400},
            [](int rows, int cols) {
                return Inputs(randomised(Image2D<float>(rows, cols)), 0.3F).to(Floats(rows * cols));
            },
            loops(perona_malik), &Kernels::perona_malik,
            spelling("an if for each side", &Kernels::perona_malik_by_ifs),
            spelling("float4", &Kernels::perona_malik_by_float4)),
        row("seismic", "25-point wave step, in place", {108, 128, 158}, pressures_and_speeds,
            loops(seismic), &Kernels::seismic),
        row(
            "burgers", "Burgers step with a limiter, in doubles", {2000004},
            [](int size) {
                return Inputs(randomised(Array<double>(size)), 0.4).to(Array<double>(size - 4));
            },
            loops(burgers), &Kernels::burgers)
            .within({1e-12, 1e-12}),
    });

} // namespace
} // namespace everyday::held_out_stencils
