#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutImages.hh"

#include <numbers>
#include <vector>

namespace everyday::held_out_images {
namespace {

using Kernels = HeldOutImages;

Byte rounded(float level) {
    const float raised = level + 0.5F;
    return static_cast<int>(raised);
}

constexpr int tap_count = 9;

// Down the columns first, so that one padded row is all that lies between the passes.
void separable_blur(int rows, int cols, In<Byte> image, In<float> taps, Out<Byte> result) {
    constexpr int radius = tap_count / 2;
#pragma omp parallel
    {
        std::vector<float> padded(cols + 2 * radius);
        float* line = padded.data() + radius;
#pragma omp for
        for (int row = 0; row < rows; ++row) {
            const Byte* sources[tap_count];
            for (int k = 0; k < tap_count; ++k)
                sources[k] = image + clamped(row + k - radius, rows) * cols;
#pragma omp simd
            for (int col = 0; col < cols; ++col) {
                float total = 0;
                for (int k = 0; k < tap_count; ++k) total += taps[k] * sources[k][col];
                line[col] = total;
            }
            std::fill_n(line - radius, radius, line[0]);
            std::fill_n(line + cols, radius, line[cols - 1]);
            Byte* out = result + row * cols;
#pragma omp simd
            for (int col = 0; col < cols; ++col) {
                float total = 0;
                for (int k = 0; k < tap_count; ++k) total += taps[k] * line[col + k - radius];
                out[col] = rounded(total);
            }
        }
    }
}

void demosaic(int rows, int cols, In<Byte> raw, Out<Byte> rgb) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const Byte* up = raw + clamped(row - 1, rows) * cols;
        const Byte* line = raw + row * cols;
        const Byte* down = raw + clamped(row + 1, rows) * cols;
        Byte* out = rgb + row * cols * 3;
        const auto draw = [=](auto odd) {
            along_row(cols, 1, clamped, [=](int col, auto at) {
                const Byte here = line[col];
                const std::uint16_t beside = line[at(-1)] + line[at(1)],
                                    upright = up[col] + down[col];
                const std::uint16_t corners = up[at(-1)] + up[at(1)] + down[at(-1)] + down[at(1)];
                const bool green = (col & 1) != odd;
                out[3 * col + (odd ? 2 : 0)] = green ? beside / 2 : here;
                out[3 * col + 1] = green ? here : (beside + upright) / 4;
                out[3 * col + (odd ? 0 : 2)] = green ? upright / 2 : corners / 4;
            });
        };
        if (row % 2 == 1)
            draw(std::true_type());
        else
            draw(std::false_type());
    }
}

void to_hsv(int rows, int cols, In<Byte> rgb, Out<float> hsv) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i) {
        const int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        const int high = std::max(r, std::max(g, b)), spread = high - std::min(r, std::min(g, b));
        const int turn = high == r ? g - b : high == g ? 2 * spread + b - r : 4 * spread + r - g;
        hsv[3 * i] = (turn < 0 ? turn + 6 * spread : turn) / (6.0F * std::max(spread, 1));
        hsv[3 * i + 1] = static_cast<float>(spread) / std::max(high, 1);
        hsv[3 * i + 2] = high / 255.0F;
    }
}

void straighten(int rows, int cols, In<uchar4> image, float angle, Out<uchar4> result) {
    const float c = std::cos(angle), s = std::sin(angle);
    const float middle_x = 0.5F * cols, middle_y = 0.5F * rows;
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col) {
            const float x = middle_x + c * (col - middle_x) - s * (row - middle_y);
            const float y = middle_y + s * (col - middle_x) + c * (row - middle_y);
            Byte pixel[4] = {};
            if (x >= 0 && y >= 0 && x < cols - 1 && y < rows - 1) {
                const int left = x, top = y;
                const Byte* above = reinterpret_cast<const Byte*>(image + top * cols + left);
                const Byte* below = above + 4 * cols;
#pragma omp simd
                for (int k = 0; k < 4; ++k) {
                    const float upper = above[k] + (above[k + 4] - above[k]) * (x - left);
                    const float lower = below[k] + (below[k + 4] - below[k]) * (x - left);
                    pixel[k] = rounded(upper + (lower - upper) * (y - top));
                }
            }
            result[row * cols + col] = {pixel[0], pixel[1], pixel[2], pixel[3]};
        }
}

void bilateral(int rows, int cols, In<Byte> image, int radius, float space, float tone,
               Out<Byte> result) {
#pragma omp parallel
    {
        std::vector<float> line(cols + 2 * radius), totals(cols), weights(cols);
        const float by_tone = -0.5F / (tone * tone);
#pragma omp for
        for (int row = 0; row < rows; ++row) {
            const Byte* middle = image + row * cols;
            std::ranges::fill(totals, 0);
            std::ranges::fill(weights, 0);
            for (int dy = -radius; dy <= radius; ++dy) {
                const Byte* source = image + clamped(row + dy, rows) * cols;
                std::fill_n(line.begin(), radius, source[0]);
                std::copy_n(source, cols, line.begin() + radius);
                std::fill_n(line.end() - radius, radius, source[cols - 1]);
                for (int dx = -radius; dx <= radius; ++dx) {
                    const float by_space = -0.5F * (dx * dx + dy * dy) / (space * space);
#pragma omp simd
                    for (int col = 0; col < cols; ++col) {
                        const float value = line[col + radius + dx], gap = value - middle[col];
                        const float weight = std::exp(by_space + by_tone * gap * gap);
                        totals[col] += weight * value;
                        weights[col] += weight;
                    }
                }
            }
            Byte* out = result + row * cols;
#pragma omp simd
            for (int col = 0; col < cols; ++col) out[col] = rounded(totals[col] / weights[col]);
        }
    }
}

void integral_image(int rows, int cols, In<Byte> image, Out<int> sums) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        int total = 0;
        for (int i = row * cols; i < (row + 1) * cols; ++i) sums[i] = total += image[i];
    }
#pragma omp parallel
    for (int row = 1; row < rows; ++row)
#pragma omp for schedule(static) nowait // Each thread has the same columns in every row.
        for (int col = 0; col < cols; ++col) sums[row * cols + col] += sums[(row - 1) * cols + col];
}

void block_cosines(int rows, int cols, In<Byte> image, In<float> basis, Out<float> result) {
#pragma omp parallel
    {
        float turned[8][8];
        for (int i = 0; i < 64; ++i) turned[i % 8][i / 8] = basis[i];
        std::vector<float> strip(8 * cols), partial(cols);
#pragma omp for
        for (int top = 0; top < rows; top += 8) {
            std::transform(image + top * cols, image + (top + 8) * cols, strip.begin(),
                           [](Byte level) { return level - 128; });
            for (int u = 0; u < 8; ++u) {
#pragma omp simd
                for (int col = 0; col < cols; ++col) {
                    float total = 0;
                    for (int y = 0; y < 8; ++y) total += turned[y][u] * strip[y * cols + col];
                    partial[col] = total;
                }
                for (int left = 0; left < cols; left += 8)
#pragma omp simd
                    for (int v = 0; v < 8; ++v) {
                        float total = 0;
                        for (int x = 0; x < 8; ++x) total += turned[x][v] * partial[left + x];
                        result[(top + u) * cols + left + v] = total;
                    }
            }
        }
    }
}

void squared_error(int rows, int cols, In<Byte> a, In<Byte> b, Out<std::int64_t> result) {
    std::int64_t total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int row = 0; row < rows; ++row) {
        int in_row = 0;
        for (int i = row * cols * 3; i < (row + 1) * cols * 3; ++i)
            in_row += (a[i] - b[i]) * (a[i] - b[i]);
        total += in_row;
    }
    *result = total;
}

auto picture_and_taps(int rows, int cols) {
    Floats taps = randomised(Floats(tap_count), 0, 1);
    float total = 0;
    for (const float tap : taps) total += tap;
    for (float& tap : taps) tap /= total;
    return Inputs(grey_picture(rows, cols), taps).to(Bytes(rows * cols));
}

auto picture_and_basis(int rows, int cols) {
    Array2D<float> basis(8, 8);
    for (int u = 0; u < 8; ++u)
        for (int x = 0; x < 8; ++x)
            basis.set(u, x,
                      std::sqrt(u == 0 ? 0.125 : 0.25) *
                          std::cos((2 * x + 1) * u * std::numbers::pi / 16));
    return Inputs(grey_picture(rows, cols), basis).to(Floats(rows * cols));
}

const Family family(
    "images", Part::held_out,
    {
        row("separable_blur", "blur of bytes in two passes", {1440, 2560}, picture_and_taps,
            loops(separable_blur), &Kernels::separable_blur)
            .within(rarely_one_level),
        row(
            "demosaic", "Bayer mosaic to interleaved RGB", {1520, 2028},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols)).to(Bytes(rows * cols * 3));
            },
            loops(demosaic), &Kernels::demosaic),
        row(
            "to_hsv", "interleaved RGB to HSV", {1365, 2048},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols)).to(Floats(rows * cols * 3));
            },
            loops(to_hsv), &Kernels::to_hsv),
        row(
            "straighten", "turning uchar4 by a small angle", {600, 800},
            [](int rows, int cols) {
                return Inputs(rgba_picture(rows, cols), 0.2F).to(Array<uchar4>(rows * cols));
            },
            loops(straighten), &Kernels::straighten)
            .within(rare_outliers),
        row(
            "bilateral", "bilateral filter of radius 2", {375, 500},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), 2, 1.5F, 40.0F).to(Bytes(rows * cols));
            },
            loops(bilateral), &Kernels::bilateral)
            .within(rarely_one_level),
        row(
            "integral_image", "summed-area table", {1080, 1920},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols)).to(Ints(rows * cols));
            },
            loops(integral_image), &Kernels::integral_image),
        row("block_cosines", "DCT of 8 x 8 blocks", {1200, 1600}, picture_and_basis,
            loops(block_cosines), &Kernels::block_cosines),
        row(
            "squared_error", "squared error of interleaved RGB", {2001, 3001},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols), interleaved_picture(rows, cols))
                    .to(Array<std::int64_t>(1));
            },
            loops(squared_error), &Kernels::squared_error,
            spelling("flat()", &Kernels::squared_error_flat),
            spelling("a row for each instance", &Kernels::squared_error_by_rows)),
    });

} // namespace
} // namespace everyday::held_out_images
