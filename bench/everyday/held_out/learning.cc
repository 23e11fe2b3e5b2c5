#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"
#include "gen/HeldOutLearning.hh"

#include <vector>

namespace everyday::held_out_learning {
namespace {

using namespace blas;
using Kernels = HeldOutLearning;

using Bacon::Array4D;

void adam(int size, In<float> gradient, float rate, int step, Out<float> state) {
    const float mean_scale = rate / (1 - std::pow(0.9F, step)),
                square_scale = 1 / (1 - std::pow(0.999F, step));
    float *means = state + size, *squares = means + size;
#pragma omp parallel for simd
    for (int i = 0; i < size; ++i) {
        means[i] = 0.9F * means[i] + 0.1F * gradient[i];
        squares[i] = 0.999F * squares[i] + 0.001F * gradient[i] * gradient[i];
        state[i] -= mean_scale * means[i] / (std::sqrt(square_scale * squares[i]) + 1e-8F);
    }
}

void rotary(int tokens, int heads, int width, In<float> input, In<float> cosines, In<float> sines,
            Out<float> output) {
    const int pairs = width / 2;
#pragma omp parallel for
    for (int token = 0; token < tokens; ++token)
        for (int head = 0; head < heads; ++head) {
            const float* x = input + (token * heads + head) * width;
            float* out = output + (token * heads + head) * width;
            for (int k = 0; k < pairs; ++k) {
                const float c = cosines[token * pairs + k], s = sines[token * pairs + k];
                const float a = x[2 * k], b = x[2 * k + 1];
                out[2 * k] = a * c - b * s;
                out[2 * k + 1] = a * s + b * c;
            }
        }
}

// Unfolds the patches of one row, for a product so small that OpenBLAS keeps it on this thread.
void strided_layer(int batch, int filter_count, int channels, int side, In<float> input,
                   In<float> filters, Out<float> output) {
    const int width = side / 2, inner = channels * 9;
#pragma omp parallel
    {
        std::vector<float> patches(inner * width);
#pragma omp for collapse(2)
        for (int n = 0; n < batch; ++n)
            for (int row = 0; row < width; ++row) {
                for (int c = 0; c < channels; ++c)
                    for (int i = 0; i < 3; ++i) {
                        float* taps = patches.data() + (c * 3 + i) * 3 * width;
                        const int y = 2 * row + i - 1;
                        if (y < 0) {
                            std::fill_n(taps, 3 * width, 0);
                            continue;
                        }
                        const float* line = input + ((n * channels + c) * side + y) * side;
#pragma omp simd
                        for (int col = 0; col < width; ++col) {
                            taps[width + col] = line[2 * col];
                            taps[2 * width + col] = line[2 * col + 1];
                        }
                        taps[0] = 0;
                        std::copy_n(taps + 2 * width, width - 1, taps + 1);
                    }
                cblas_sgemm(row_major, as_given, as_given, filter_count, width, inner, 1, filters,
                            inner, patches.data(), width, 0,
                            output + (n * filter_count * width + row) * width, width * width);
            }
    }
}

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

void logistic_gradient(int rows, int cols, In<float> samples, In<int> labels, In<float> weights,
                       Out<float> gradient) {
    std::fill_n(gradient, cols, 0);
#pragma omp parallel for reduction(+ : gradient[:cols])
    for (int row = 0; row < rows; ++row) {
        const float* x = samples + row * cols;
        float score = 0;
        for (int k = 0; k < cols; ++k) score += weights[k] * x[k];
        const float error = sigmoid(score) - labels[row];
        for (int k = 0; k < cols; ++k) gradient[k] += error * x[k];
    }
}

// A row is widened first, since GCC would give a loop over 16 bytes only the narrowest vectors.
void four_bit_layer(int rows, int groups, In<Byte> weights, In<float> scales, In<float> input,
                    Out<float> output) {
#pragma omp parallel
    {
        std::vector<int> widened(groups * 16);
#pragma omp for
        for (int row = 0; row < rows; ++row) {
            std::copy_n(weights + row * groups * 16, groups * 16, widened.data());
            float totals[16] = {};
            for (int group = 0; group < groups; ++group) {
                const int* both = widened.data() + 16 * group;
                const float* x = input + 32 * group;
                const float scale = scales[row * groups + group];
#pragma omp simd
                for (int k = 0; k < 16; ++k)
                    totals[k] +=
                        scale * (((both[k] & 15) - 8) * x[k] + ((both[k] >> 4) - 8) * x[k + 16]);
            }
            float total = 0;
            for (const float part : totals) total += part;
            output[row] = total;
        }
    }
}

void lstm_gates(int batch, int width, In<float> gates, In<float> before, Out<float> memory) {
#pragma omp parallel for
    for (int row = 0; row < batch; ++row) {
        const float* g = gates + row * 4 * width;
#pragma omp simd
        for (int k = 0; k < width; ++k) {
            const float cell = sigmoid(g[width + k]) * before[row * width + k] +
                               sigmoid(g[k]) * std::tanh(g[2 * width + k]);
            memory[row * width + k] = cell;
            memory[(batch + row) * width + k] = sigmoid(g[3 * width + k]) * std::tanh(cell);
        }
    }
}

// A block of samples goes down a tree together, so that their loads overlap.
void forest(int count, int width, int trees, int depth, In<float> samples, In<int> features,
            In<float> thresholds, In<float> leaves, Out<float> scores) {
    constexpr int block = 32;
    const int forks = (1 << depth) - 1;
#pragma omp parallel for
    for (int start = 0; start < count; start += block) {
        const int size = std::min(block, count - start);
        std::fill_n(scores + start, size, 0);
        for (int tree = 0; tree < trees; ++tree) {
            int nodes[block] = {};
            for (int level = 0; level < depth; ++level)
                for (int i = 0; i < size; ++i) {
                    const int fork = tree * forks + nodes[i];
                    nodes[i] = 2 * nodes[i] + 2 -
                               (samples[(start + i) * width + features[fork]] < thresholds[fork]);
                }
            for (int i = 0; i < size; ++i)
                scores[start + i] += leaves[tree * (forks + 1) + nodes[i] - forks];
        }
    }
}

void global_pool(int batch, int channels, int side, In<float> input, Out<float> means) {
    const int area = side * side;
#pragma omp parallel for
    for (int plane = 0; plane < batch * channels; ++plane) {
        float total = 0;
        for (int i = 0; i < area; ++i) total += input[plane * area + i];
        means[plane] = total / area;
    }
}

auto heads_and_angles(int tokens, int heads, int width) {
    return Inputs(noise(tokens, heads, width), noise(tokens, width / 2), noise(tokens, width / 2))
        .to(Floats(tokens * heads * width));
}

auto pictures_and_filters(int batch, int filters, int channels, int side) {
    return Inputs(randomised(Array4D<float>(batch, channels, side, side)),
                  randomised(Array4D<float>(filters, channels, 3, 3)))
        .to(Floats(batch * filters * (side / 2) * (side / 2)));
}

auto packed_weights(int rows, int groups) {
    return Inputs(randomised(Array3D<Byte>(rows, groups, 16), 0, 256), noise(rows, groups),
                  noise(32 * groups))
        .to(Floats(rows));
}

auto samples_and_trees(int count, int width, int trees, int depth) {
    const int forks = (1 << depth) - 1;
    return Inputs(noise(count, width), randomised(Array2D<int>(trees, forks), 0, width),
                  noise(trees, forks), noise(trees, forks + 1))
        .to(Floats(count));
}

const Family family(
    "learning", Part::held_out,
    {
        row(
            "adam", "Adam step, in place", {4000037},
            [](int size) {
                return Inputs(noise(size), 0.01F, 100)
                    .to(randomised(Array2D<float>(3, size), 0.1, 1));
            },
            loops(adam), &Kernels::adam),
        row("rotary", "rotary position embedding", {1777, 32, 128}, heads_and_angles, loops(rotary),
            &Kernels::rotary),
        row("strided_layer", "padded convolution of stride two", {16, 32, 16, 56},
            pictures_and_filters, open_blas(strided_layer), &Kernels::strided_layer),
        row(
            "logistic_gradient", "gradient of logistic regression", {100000, 57},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), indices(rows, 2), noise(cols)).to(Floats(cols));
            },
            loops(logistic_gradient), &Kernels::logistic_gradient),
        row("four_bit_layer", "4-bit matrix times vector", {4096, 128}, packed_weights,
            loops(four_bit_layer), &Kernels::four_bit_layer),
        row(
            "lstm_gates", "gates of an LSTM", {1024, 650},
            [](int batch, int width) {
                return Inputs(noise(batch, 4 * width), noise(batch, width))
                    .to(Floats(2 * batch * width));
            },
            loops(lstm_gates), &Kernels::lstm_gates),
        row("forest", "scores from decision trees", {5000, 28, 100, 6}, samples_and_trees,
            loops(forest), &Kernels::forest),
        row(
            "global_pool", "global average pooling", {256, 1280, 7},
            [](int batch, int channels, int side) {
                return Inputs(randomised(Array4D<float>(batch, channels, side, side)))
                    .to(Floats(batch * channels));
            },
            loops(global_pool), &Kernels::global_pool,
            spelling("range for over a slice", &Kernels::global_pool_by_slices),
            spelling("4D @reduce", &Kernels::global_pool_by_reduce)),
    });

} // namespace
} // namespace everyday::held_out_learning
