// The rows of Shapes.bc that need an optimisation of the range or of an access.
#include "gen/Shapes.hh"
#include "everyday/driver/table.hh"
#include "gen/PlainShapes.hh"

namespace everyday::shapes {
namespace {

void centre(int count, int axes, In<float> middle, Out<float> points) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i)
        for (int d = 0; d < axes; ++d) points[i * axes + d] -= middle[d];
}

void fade(int rows, int cols, int channels, In<float> picture, In<float> weights,
          Out<float> faded) {
#pragma omp parallel for
    for (int pixel = 0; pixel < rows * cols; ++pixel)
        for (int c = 0; c < channels; ++c)
            faded[pixel * channels + c] = picture[pixel * channels + c] * weights[pixel];
}

void stretch(int size, In<float> coarse, Out<float> fine) {
#pragma omp parallel for
    for (int i = 0; i < size - 1; ++i) {
        fine[2 * i] = coarse[i];
        fine[2 * i + 1] = 0.5F * (coarse[i] + coarse[i + 1]);
    }
    fine[2 * size - 2] = coarse[size - 1];
}

void kronecker(int m, int n, In<float> a, In<float> b, Out<float> product) {
#pragma omp parallel for
    for (int row = 0; row < m * n; ++row)
        for (int j = 0; j < m; ++j)
            for (int k = 0; k < n; ++k)
                product[(row * m + j) * n + k] = a[row / n * m + j] * b[row % n * n + k];
}

void swap_red_and_blue(int rows, int cols, In<Byte> picture, Out<Byte> swapped) {
#pragma omp parallel for
    for (int pixel = 0; pixel < rows * cols; ++pixel)
        for (int c = 0; c < 3; ++c) swapped[3 * pixel + c] = picture[3 * pixel + 2 - c];
}

void to_mono(int size, In<short> sound, int channels, Out<float> mono) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        int total = 0;
        for (int c = 0; c < channels; ++c) total += sound[i * channels + c];
        mono[i] = total;
    }
}

void positive_bins(int size, In<float> values, int bins, Out<int> counts) {
    std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[:bins])
    for (int i = 0; i < size; ++i)
        if (values[i] >= 0 && values[i] < 0.75F) ++counts[static_cast<int>(values[i] * bins)];
}

void add_rows(int count, int cols, int, In<int> places, In<float> rows, Out<float> table) {
    for (int i = 0; i < count; ++i)
        for (int k = 0; k < cols; ++k) table[places[i] * cols + k] += rows[i * cols + k];
}

void cross_fade(int rows, int cols, In<Byte> a, In<Byte> b, In<Byte> shares, Out<Byte> mixed) {
#pragma omp parallel for
    for (int i = 0; i < rows * cols; ++i)
        mixed[i] = static_cast<std::uint16_t>(a[i] * shares[i] + b[i] * (255 - shares[i])) / 255;
}

void kind_totals(int size, In<int> kinds, In<float> values, Out<float> totals) {
    double sums[5] = {};
#pragma omp parallel for reduction(+ : sums)
    for (int i = 0; i < size; ++i) sums[kinds[i]] += values[i];
    for (int kind = 0; kind < 5; ++kind) totals[kind] = static_cast<float>(sums[kind]);
}

void haar_rows(int rows, int cols, In<float> a, Out<float> bands) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        for (int k = 0, at = row * cols; k < cols / 2; ++k) {
            bands[at + k] = a[at + 2 * k] + a[at + 2 * k + 1];
            bands[at + cols / 2 + k] = a[at + 2 * k] - a[at + 2 * k + 1];
        }
}

void substitute(int size, In<Byte> text, In<Byte> alphabet, Out<Byte> result) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) result[i] = alphabet[text[i]];
}

void change_speed(int, In<float> sound, float speed, int length, Out<float> result) {
#pragma omp parallel for
    for (int i = 0; i < length; ++i) {
        const float time = static_cast<float>(i) * speed;
        const int before = static_cast<int>(time);
        result[i] = sound[before] +
                    (sound[before + 1] - sound[before]) * (time - static_cast<float>(before));
    }
}

void symmetrise(int size, In<float> a, Out<float> result) {
    constexpr int block = 32;
#pragma omp parallel for
    for (int top = 0; top < size; top += block)
        for (int left = 0; left < size; left += block)
            for (int row = top; row < std::min(top + block, size); ++row)
                for (int col = left; col < std::min(left + block, size); ++col)
                    result[row * size + col] = 0.5F * (a[row * size + col] + a[col * size + row]);
}

void join_frames(int count, int length, In<float> frames, int hop, Out<float> sound) {
    const int overlapping = length / hop;
#pragma omp parallel for
    for (int part = 0; part < count + overlapping - 1; ++part) {
        std::fill_n(sound + part * hop, hop, 0);
        for (int frame = std::max(part - overlapping + 1, 0); frame <= std::min(part, count - 1);
             ++frame)
            for (int i = 0; i < hop; ++i)
                sound[part * hop + i] += frames[frame * length + (part - frame) * hop + i];
    }
}

void raise_rate(int size, int tap_count, In<float> sound, In<float> taps, int factor,
                Out<float> result) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i)
        for (int phase = 0; phase < factor; ++phase) {
            const int terms = std::min((tap_count - phase + factor - 1) / factor, i + 1);
            float total = 0;
            for (int k = 0; k < terms; ++k) total += taps[k * factor + phase] * sound[i - k];
            result[i * factor + phase] = total;
        }
}

void push_vertices(int size, int, In<int> vertices, In<float> strengths, int count,
                   Out<float3> forces) {
    std::fill_n(forces, count, float3{0, 0, 0});
    for (int i = 0; i < size; ++i) {
        const float s = strengths[i];
        forces[vertices[i]] += float3(s, s * s, 1 - s);
    }
}

void mix_channels(int size, In<uchar4> pixels, Out<float> mixed) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        const uchar4 c = pixels[i];
        mixed[i] = static_cast<float>((c.x + c.y + c.z) * c.w) / (255 * 255);
    }
}

const Family family(
    "shapes", Part::extra,
    {
        row(
            "centre", "centring points", {300000, 5},
            [](int count, int axes) { return Inputs(noise(axes)).to(noise(count, axes)); },
            loops(centre), &Shapes::centre, spelling("without short_rows", &PlainShapes::centre)),
        row(
            "fade", "a weight for each pixel", {480, 640, 5},
            [](int rows, int cols, int channels) {
                return Inputs(noise(rows, cols, channels), noise(rows, cols))
                    .to(Floats(rows * cols * channels));
            },
            loops(fade), &Shapes::fade, spelling("without few_columns", &PlainShapes::fade)),
        row(
            "stretch", "doubling a signal's rate", {2000000},
            [](int size) { return Inputs(noise(size)).to(Floats(2 * size - 1)); }, loops(stretch),
            &Shapes::stretch, spelling("without periods", &PlainShapes::stretch)),
        row(
            "scaled_blocks", "Kronecker product", {70, 30},
            [](int m, int n) { return Inputs(noise(m, m), noise(n, n)).to(Floats(m * m * n * n)); },
            loops(kronecker), &Shapes::kronecker,
            spelling("without flat", &PlainShapes::kronecker)),
        row(
            "swap_red_and_blue", "RGB to BGR", {2160, 3840},
            [](int rows, int cols) {
                return Inputs(interleaved_picture(rows, cols)).to(Bytes(rows * cols * 3));
            },
            loops(swap_red_and_blue), &Shapes::swap_red_and_blue,
            spelling("without channels", &PlainShapes::swap_red_and_blue)),
        row(
            "add_rows", "adding rows to a large table", {6000, 128, 40000},
            [](int count, int cols, int size) {
                return Inputs(indices(count, size), noise(count, cols)).to(noise(size, cols));
            },
            loops(add_rows), &Shapes::add_rows,
            spelling("without in_place", &PlainShapes::add_rows)),
        row(
            "to_mono", "mixing channels", {1000000},
            [](int size) {
                return Inputs(randomised(Array<short>(2 * size), -9000, 9000), 2).to(Floats(size));
            },
            loops(to_mono), &Shapes::to_mono,
            spelling("without known_steps", &PlainShapes::to_mono)),
        row(
            "positive_bins", "histogram of some of the values", {1000000},
            [](int size) { return Inputs(noise(size), 100).to(Ints(100)); }, loops(positive_bins),
            &Shapes::positive_bins, spelling("without tallies", &PlainShapes::positive_bins)),
        row(
            "cross_fade", "fading between pictures", {1080, 1920},
            [](int rows, int cols) {
                const auto bytes = [=] { return randomised(Bytes(rows * cols), 0, 256); };
                return Inputs(bytes(), bytes(), bytes()).to(Bytes(rows * cols));
            },
            loops(cross_fade), &Shapes::cross_fade,
            spelling("without narrow", &PlainShapes::cross_fade)),
        row(
            "kind_totals", "a total for each of five kinds", {1000000},
            [](int size) { return Inputs(indices(size, 5), noise(size)).to(Floats(5)); },
            loops(kind_totals), &Shapes::kind_totals,
            spelling("without few_slots", &PlainShapes::kind_totals)),
        row("haar_rows", "Haar wavelet of each row", {2000, 2000}, grid_to_grid, loops(haar_rows),
            &Shapes::haar_rows, spelling("without seams", &PlainShapes::haar_rows)),
        row(
            "substitute", "replacing each byte", {3000000},
            [](int size) {
                return Inputs(randomised(Bytes(size), 0, 256), randomised(Bytes(256), 0, 256))
                    .to(Bytes(size));
            },
            loops(substitute), &Shapes::substitute,
            spelling("without tables", &PlainShapes::substitute)),
        row(
            "change_speed", "playing a sound more slowly", {1000000},
            [](int size) { return Inputs(noise(size), 0.75F, size).to(Floats(size)); },
            loops(change_speed), &Shapes::change_speed,
            spelling("without windows", &PlainShapes::change_speed)),
        row(
            "symmetrise", "mean of a matrix and its transpose", {1001},
            [](int size) { return Inputs(noise(size, size)).to(Floats(size * size)); },
            loops(symmetrise), &Shapes::symmetrise,
            spelling("without transpose", &PlainShapes::symmetrise)),
        row(
            "join_frames", "adding up frames that overlap", {2000, 1024},
            [](int count, int length) {
                return Inputs(noise(count, length), length / 4)
                    .to(Floats((count + 3) * (length / 4)));
            },
            loops(join_frames), &Shapes::join_frames,
            spelling("without overlaps", &PlainShapes::join_frames)),
        row(
            "raise_rate", "three samples for each one", {200000, 48},
            [](int size, int taps) {
                return Inputs(noise(size), noise(taps), 3).to(Floats(3 * size));
            },
            loops(raise_rate), &Shapes::raise_rate,
            spelling("without periods", &PlainShapes::raise_rate)),
        row(
            "push_vertices", "scattered sums of float3", {400000, 5000},
            [](int size, int count) {
                return Inputs(indices(size, count), noise(size), count).to(Array<float3>(count));
            },
            loops(push_vertices), &Shapes::push_vertices,
            spelling("without neighbours", &PlainShapes::push_vertices)),
        row(
            "mix_channels", "channels from 0 to 1", {200000},
            [](int size) { return Inputs(rgba_picture(1, size)).to(Floats(size)); },
            loops(mix_channels), &Shapes::mix_channels,
            spelling("without reciprocals", &PlainShapes::mix_channels)),
    });

} // namespace
} // namespace everyday::shapes
