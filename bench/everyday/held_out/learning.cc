#include "everyday/driver/table.hh"
#include "gen/HeldOutLearning.hh"

namespace everyday::held_out_learning {
namespace {

using Kernels = HeldOutLearning;

void rms_norm(int rows, int cols, In<float> input, In<float> gain, Out<float> output) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* x = input + row * cols;
        float squares = 0;
        for (int k = 0; k < cols; ++k) squares += x[k] * x[k];
        const float scale = 1 / std::sqrt(squares / cols + 1e-6F);
        for (int k = 0; k < cols; ++k) output[row * cols + k] = gain[k] * x[k] * scale;
    }
}

void depthwise_layer(int side, int channels, In<float> input, In<float> weights,
                     Out<float> output) {
#pragma omp parallel for
    for (int row = 0; row < side; ++row)
        for (int col = 0; col < side; ++col) {
            float* out = output + (row * side + col) * channels;
            std::fill_n(out, channels, 0);
            for (int y = std::max(row - 1, 0); y < std::min(row + 2, side); ++y)
                for (int x = std::max(col - 1, 0); x < std::min(col + 2, side); ++x) {
                    const float* taps = weights + ((y - row + 1) * 3 + x - col + 1) * channels;
                    for (int c = 0; c < channels; ++c)
                        out[c] += taps[c] * input[(y * side + x) * channels + c];
                }
        }
}

void gelu(int size, In<float> input, Out<float> output) {
#pragma omp parallel for
    for (int i = 0; i < size; ++i) {
        const float x = input[i];
        output[i] = 0.5F * x * (1 + std::tanh(0.7978846F * (x + 0.044715F * x * x * x)));
    }
}

void cross_entropy(int rows, int cols, In<float> scores, In<int> labels, Out<float> result) {
    double loss = 0;
#pragma omp parallel for reduction(+ : loss)
    for (int row = 0; row < rows; ++row) {
        float total = 0;
        for (int k = 0; k < cols; ++k) total += std::exp(scores[row * cols + k]);
        loss += std::log(total) - scores[row * cols + labels[row]];
    }
    *result = loss;
}

void batch_norm(int channels, int side, In<float> input, In<float> mean, In<float> variance,
                Out<float> output) {
#pragma omp parallel for
    for (int c = 0; c < channels; ++c) {
        const float scale = 1 / std::sqrt(variance[c] + 1e-5F);
        for (int i = c * side * side; i < (c + 1) * side * side; ++i)
            output[i] = (input[i] - mean[c]) * scale;
    }
}

const Family
    family("learning", Part::held_out,
           {
               row(
                   "rms_norm", "RMS norm", {1500, 4096},
                   [](int rows, int cols) {
                       return Inputs(noise(rows, cols), noise(cols)).to(Floats(rows * cols));
                   },
                   loops(rms_norm), &Kernels::rms_norm),
               row(
                   "depthwise_layer", "depthwise convolution, channels last", {112, 96},
                   [](int side, int channels) {
                       return Inputs(noise(side, side, channels), noise(3, 3, channels))
                           .to(Floats(side * side * channels));
                   },
                   loops(depthwise_layer), &Kernels::depthwise_layer),
               row("gelu", "GELU", {1000003}, vector_to_vector, loops(gelu), &Kernels::gelu),
               row(
                   "cross_entropy", "cross-entropy loss", {10000, 100},
                   [](int rows, int cols) {
                       return Inputs(noise(rows, cols), indices(rows, cols)).to(Floats(1));
                   },
                   loops(cross_entropy), &Kernels::cross_entropy)
                   .within({1e-5, 1e-5}),
               row(
                   "batch_norm", "batch norm", {3072, 28},
                   [](int channels, int side) {
                       return Inputs(noise(channels, side, side), noise(channels),
                                     randomised(Floats(channels), 0.5, 2))
                           .to(Floats(channels * side * side));
                   },
                   loops(batch_norm), &Kernels::batch_norm),
           });

} // namespace
} // namespace everyday::held_out_learning
