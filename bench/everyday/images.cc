#include "gen/Images.hh"
#include "everyday/driver/edges.hh"
#include "everyday/driver/table.hh"

namespace everyday::images {
namespace {

void grey(int rows, int cols, In<Byte> rgb, Out<Byte> result) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i)
        result[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

/// Each pixel is `filter(p)`, where `p(dy, dx)` is a neighbour.
template <auto filter>
void three_by_three(int rows, int cols, In<Byte> image, Out<Byte> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const Byte* lines[] = {image + clamped(row - 1, rows) * cols, image + row * cols,
                               image + clamped(row + 1, rows) * cols};
        Byte* out = result + row * cols;
        along_row(cols, 1, clamped, [=](int col, auto at) {
            out[col] = filter([&](int dy, int dx) { return lines[dy + 1][at(dx)]; });
        });
    }
}

constexpr auto box_blur = [](auto p) {
    std::uint16_t total = 0;
    for (int dy = -1; dy <= 1; ++dy) total += p(dy, -1) + p(dy, 0) + p(dy, 1);
    return total / 9;
};

constexpr auto sobel = [](auto p) {
    const int gx = p(-1, 1) + 2 * p(0, 1) + p(1, 1) - p(-1, -1) - 2 * p(0, -1) - p(1, -1);
    const int gy = p(1, -1) + 2 * p(1, 0) + p(1, 1) - p(-1, -1) - 2 * p(-1, 0) - p(-1, 1);
    return static_cast<int>(
        std::min(std::sqrt(static_cast<float>(gx * gx + gy * gy)) + 0.5F, 255.0F));
};

constexpr auto median = [](auto p) {
    Byte window[] = {p(-1, -1), p(-1, 0), p(-1, 1), p(0, -1), p(0, 0),
                     p(0, 1),   p(1, -1), p(1, 0),  p(1, 1)};
#pragma GCC unroll 5
    for (int i = 0; i < 5; ++i)
#pragma GCC unroll 8
        for (int j = i + 1; j < 9; ++j) {
            const Byte a = window[i], b = window[j];
            window[i] = std::min(a, b);
            window[j] = std::max(a, b);
        }
    return window[4];
};

void blend(int rows, int cols, In<uchar4> top, In<uchar4> bottom, Out<uchar4> result) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i) {
        const auto mix = [alpha = top[i].w](Byte a, Byte b) -> Byte {
            return static_cast<std::uint16_t>(a * alpha + b * (255 - alpha)) / 255;
        };
        result[i] = {mix(top[i].x, bottom[i].x), mix(top[i].y, bottom[i].y),
                     mix(top[i].z, bottom[i].z), mix(top[i].w, bottom[i].w)};
    }
}

void tone_curve(int rows, int cols, In<Byte> image, In<Byte> curve, Out<Byte> result) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i) result[i] = curve[image[i]];
}

void contrast(int rows, int cols, In<Byte> rgb, float gain, float offset, Out<Byte> result) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols * 3; ++i)
        result[i] = std::min(std::max(gain * rgb[i] + offset, 0.0F), 255.0F);
}

void resize(int from_rows, int from_cols, In<Byte> image, int rows, int cols, Out<Byte> result) {
    const float step_y = static_cast<float>(from_rows) / rows,
                step_x = static_cast<float>(from_cols) / cols;
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float y = row * step_y;
        const int top = y;
        const Byte* above = image + top * from_cols;
        const Byte* below = image + std::min(top + 1, from_rows - 1) * from_cols;
        for (int col = 0; col < cols; ++col) {
            const float x = col * step_x;
            const int left = x, right = std::min(left + 1, from_cols - 1);
            const float upper = above[left] + (above[right] - above[left]) * (x - left);
            const float lower = below[left] + (below[right] - below[left]) * (x - left);
            const float rounded_up = upper + (lower - upper) * (y - top) + 0.5F;
            result[row * cols + col] = rounded_up;
        }
    }
}

void halve(int rows, int cols, In<Byte> rgb, Out<Byte> result) {
#pragma omp parallel for
    for (int row = 0; row < rows / 2; ++row) {
        const Byte* above = rgb + 2 * row * cols * 3;
        const Byte* below = above + cols * 3;
        Byte* out = result + row * (cols / 2) * 3;
        for (int col = 0; col < cols / 2; ++col)
            for (int c = 0; c < 3; ++c) {
                const int i = 6 * col + c;
                out[3 * col + c] = (above[i] + above[i + 3] + below[i] + below[i + 3] + 2) / 4;
            }
    }
}

void match_patch(int rows, int cols, int side, In<Byte> image, In<Byte> patch, Out<int> cost) {
    const int width = cols - side + 1;
#pragma omp parallel for
    for (int row = 0; row <= rows - side; ++row) {
        int* out = cost + row * width;
        std::fill_n(out, width, 0);
        for (int i = 0; i < side; ++i)
            for (int j = 0; j < side; ++j) {
                const int wanted = patch[i * side + j];
                for (int col = 0; col < width; ++col)
                    out[col] += std::abs(image[(row + i) * cols + col + j] - wanted);
            }
    }
}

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

const Family family(
    "images", Part::tuning,
    {
        row(
            "grey", "interleaved RGB to grey", {2160, 3840},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols)).to(Bytes(rows * cols));
            },
            loops(grey), &Images::grey, spelling("loop over channels", &Images::grey_by_loop),
            spelling("flat range and a pointer", &Images::grey_flat)),
        row("box_blur", "3 x 3 box blur of bytes", {2001, 2999}, grey_to_grey,
            loops(three_by_three<box_blur>), &Images::box_blur,
            spelling("loops over the window", &Images::box_blur_over_window),
            spelling("helper that clamps with if", &Images::box_blur_by_helper))
            .swept_around({4000, 4000}),
        row("sobel", "Sobel edges", {1080, 1920}, grey_to_grey, loops(three_by_three<sobel>),
            &Images::sobel)
            .within(rarely_one_level),
        row(
            "blend", "alpha blend of uchar4", {1080, 1920},
            [](int rows, int cols) {
                return Inputs(rgba_picture(rows, cols), rgba_picture(rows, cols))
                    .to(Array<uchar4>(rows * cols));
            },
            loops(blend), &Images::blend, spelling("field by field", &Images::blend_by_fields),
            spelling("loop over channels", &Images::blend_by_loop)),
        row(
            "tone_curve", "look-up table", {1500, 2000},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), randomised(Bytes(256), 0, 256))
                    .to(Bytes(rows * cols));
            },
            loops(tone_curve), &Images::tone_curve),
        row(
            "contrast", "contrast of interleaved RGB", {1200, 1601},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols), 1.2345F, -20.3F)
                    .to(Bytes(rows * cols * 3));
            },
            loops(contrast), &Images::contrast)
            .within(rarely_one_level),
        row(
            "resize", "bilinear resize to 768 x 1024", {601, 803},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), 768, 1024).to(Bytes(768 * 1024));
            },
            loops(resize), &Images::resize)
            .within(rarely_one_level),
        row("median", "3 x 3 median", {2000, 2000}, grey_to_grey, loops(three_by_three<median>),
            &Images::median),
        row(
            "halve", "halving interleaved RGB", {1440, 2560},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols))
                    .to(Array3D<Byte>(rows / 2, cols / 2, 3));
            },
            loops(halve), &Images::halve),
        row(
            "match_patch", "template matching", {480, 640, 11},
            [](int rows, int cols, int side) {
                return Inputs(grey_picture(rows, cols), grey_picture(side, side))
                    .to(Ints((rows - side + 1) * (cols - side + 1)));
            },
            loops(match_patch), &Images::match_patch),
        row(
            "sharpen", "sharpening interleaved RGB", {1080, 1920},
            [](int rows, int cols) {
                return Inputs(randomised(Bacon::Image3D<Byte>(rows, cols, 3), 0, 256))
                    .to(Bytes(rows * cols * 3));
            },
            loops(sharpen), &Images::sharpen),
        row("sepia", "colour matrix on uchar4", {999, 1333}, rgba_to_rgba, loops(sepia),
            &Images::sepia)
            .within(rarely_one_level),
        row(
            "dilate", "dilation of radius 2", {1200, 1600},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), 2).to(Bytes(rows * cols));
            },
            loops(dilate), &Images::dilate),
        row("quarter_turn", "quarter turn of uchar4", {1080, 1920}, rgba_to_rgba,
            loops(quarter_turn), &Images::quarter_turn),
        row(
            "from_yuv", "YUV 4:2:0 to uchar4", {1080, 1920},
            [](int rows, int cols) {
                return Inputs(grey_picture(rows, cols), grey_picture(rows / 2, cols / 2),
                              grey_picture(rows / 2, cols / 2))
                    .to(Array<uchar4>(rows * cols));
            },
            loops(from_yuv), &Images::from_yuv),
    });

} // namespace
} // namespace everyday::images
