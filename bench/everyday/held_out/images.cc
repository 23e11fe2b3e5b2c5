#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutImages.hh"

namespace everyday::held_out_images {
namespace {

using Kernels = HeldOutImages;

Byte saturated(int value) { return std::min(std::max(value, 0), 255); }

void sharpen(int rows, int cols, In<Byte> rgb, Out<Byte> result) {
    const auto same_channel = [](int i, int size) { return i < 0 ? i + 3 : i >= size ? i - 3 : i; };
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const Byte* up = rgb + clamped(row - 1, rows) * cols * 3;
        const Byte* here = rgb + row * cols * 3;
        const Byte* down = rgb + clamped(row + 1, rows) * cols * 3;
        Byte* out = result + row * cols * 3;
        along_row(cols * 3, 3, same_channel, [=](int i, auto at) {
            out[i] = saturated(5 * here[i] - up[i] - down[i] - here[at(-3)] - here[at(3)]);
        });
    }
}

void sepia(int rows, int cols, In<uchar4> image, Out<uchar4> result) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i) {
        const float r = image[i].x, g = image[i].y, b = image[i].z;
        result[i] = {saturated(0.393F * r + 0.769F * g + 0.189F * b),
                     saturated(0.349F * r + 0.686F * g + 0.168F * b),
                     saturated(0.272F * r + 0.534F * g + 0.131F * b), image[i].w};
    }
}

void dilate(int rows, int cols, In<Byte> image, int radius, Out<Byte> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        Byte* out = result + row * cols;
        std::fill_n(out, cols, 0);
        for (int dy = -radius; dy <= radius; ++dy) {
            const Byte* line = image + clamped(row + dy, rows) * cols;
            for (int dx = -radius; dx <= radius; ++dx)
                along_row(cols, radius, clamped,
                          [=](int col, auto at) { out[col] = std::max(out[col], line[at(dx)]); });
        }
    }
}

void quarter_turn(int rows, int cols, In<uchar4> image, Out<uchar4> result) {
    constexpr int block = 32;
#pragma omp parallel for
    for (int top = 0; top < cols; top += block)
        for (int left = 0; left < rows; left += block)
            for (int row = top; row < std::min(top + block, cols); ++row)
                for (int col = left; col < std::min(left + block, rows); ++col)
                    result[row * rows + col] = image[(rows - 1 - col) * cols + row];
}

void from_yuv(int rows, int cols, In<Byte> luma, In<Byte> blue, In<Byte> red, Out<uchar4> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        for (int pair = 0; pair < cols / 2; ++pair) {
            const int u = blue[row / 2 * (cols / 2) + pair] - 128;
            const int v = red[row / 2 * (cols / 2) + pair] - 128;
            for (int half = 0; half < 2; ++half) {
                const int i = row * cols + 2 * pair + half;
                const int y = 298 * (luma[i] - 16) + 128;
                result[i] = {saturated((y + 409 * v) >> 8), saturated((y - 100 * u - 208 * v) >> 8),
                             saturated((y + 516 * u) >> 8), 255};
            }
        }
}

auto rgba_to_rgba(int rows, int cols) {
    return Inputs(rgba_picture(rows, cols)).to(Array<uchar4>(rows * cols));
}

const Family
    family("images", Part::held_out,
           {
               row(
                   "sharpen", "sharpening interleaved RGB", {1080, 1920},
                   [](int rows, int cols) {
                       return Inputs(randomised(Bacon::Image3D<Byte>(rows, cols, 3), 0, 256))
                           .to(Bytes(rows * cols * 3));
                   },
                   loops(sharpen), &Kernels::sharpen),
               row("sepia", "colour matrix on uchar4", {999, 1333}, rgba_to_rgba, loops(sepia),
                   &Kernels::sepia)
                   .within(rarely_one_level),
               row(
                   "dilate", "dilation of radius 2", {1200, 1600},
                   [](int rows, int cols) {
                       return Inputs(grey_picture(rows, cols), 2).to(Bytes(rows * cols));
                   },
                   loops(dilate), &Kernels::dilate),
               row("quarter_turn", "quarter turn of uchar4", {1080, 1920}, rgba_to_rgba,
                   loops(quarter_turn), &Kernels::quarter_turn),
               row(
                   "from_yuv", "YUV 4:2:0 to uchar4", {1080, 1920},
                   [](int rows, int cols) {
                       return Inputs(grey_picture(rows, cols), grey_picture(rows / 2, cols / 2),
                                     grey_picture(rows / 2, cols / 2))
                           .to(Array<uchar4>(rows * cols));
                   },
                   loops(from_yuv), &Kernels::from_yuv),
           });

} // namespace
} // namespace everyday::held_out_images
