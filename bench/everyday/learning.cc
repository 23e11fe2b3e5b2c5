#include "gen/Learning.hh"
#include "everyday/driver/blas.hh"
#include "everyday/driver/table.hh"

#include <vector>

namespace everyday::learning {
namespace {

using namespace blas;

void softmax_row(int size, const float* scores, float* result) {
    float highest = scores[0], total = 0;
    for (int k = 0; k < size; ++k) highest = std::max(highest, scores[k]);
    for (int k = 0; k < size; ++k) {
        result[k] = std::exp(scores[k] - highest);
        total += result[k];
    }
    for (int k = 0; k < size; ++k) result[k] /= total;
}

void softmax(int rows, int cols, In<float> scores, Out<float> result) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row)
        softmax_row(cols, scores + row * cols, result + row * cols);
}

void layer_norm(int rows, int cols, In<float> input, In<float> gain, In<float> bias,
                Out<float> output) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const float* x = input + row * cols;
        float total = 0, squares = 0;
        for (int k = 0; k < cols; ++k) total += x[k];
        const float mean = total / cols;
        for (int k = 0; k < cols; ++k) squares += (x[k] - mean) * (x[k] - mean);
        const float scale = 1 / std::sqrt(squares / cols + 1e-5F);
        for (int k = 0; k < cols; ++k)
            output[row * cols + k] = (x[k] - mean) * scale * gain[k] + bias[k];
    }
}

void convolution_layer(int filters, int channels, int side, In<float> input, In<float> weights,
                       Out<float> output) {
    const int width = side - 2;
#pragma omp parallel for
    for (int filter = 0; filter < filters; ++filter) {
        float* plane = output + filter * width * width;
        std::fill_n(plane, width * width, 0);
        for (int c = 0; c < channels; ++c) {
            float taps[9];
            std::copy_n(weights + (filter * channels + c) * 9, 9, taps);
            for (int row = 0; row < width; ++row)
                for (int col = 0; col < width; ++col) {
                    float total = 0;
                    for (int i = 0; i < 3; ++i)
                        for (int j = 0; j < 3; ++j)
                            total += taps[3 * i + j] * input[(c * side + row + i) * side + col + j];
                    plane[row * width + col] += total;
                }
        }
        for (int i = 0; i < width * width; ++i) plane[i] = std::max(plane[i], 0.0F);
    }
}

void max_pool(int channels, int side, In<float> input, Out<float> output) {
#pragma omp parallel for
    for (int row = 0; row < channels * side / 2; ++row)
        for (int col = 0; col < side / 2; ++col) {
            const float* p = input + 2 * row * side + 2 * col;
            output[row * (side / 2) + col] =
                std::max(std::max(p[0], p[1]), std::max(p[side], p[side + 1]));
        }
}

// Here and in dense_layer the loop has one thread, since OpenBLAS's own spin on the other cores.
void attention(int length, int width, In<float> queries, In<float> keys, In<float> values,
               Out<float> output) {
    static std::vector<float> kept;
    kept.resize(length * length);
    float* weights = kept.data();
    cblas_sgemm(row_major, as_given, transposed, length, length, width, 1 / std::sqrt(width),
                queries, width, keys, width, 0, weights, length);
    for (int row = 0; row < length; ++row)
        softmax_row(length, weights + row * length, weights + row * length);
    cblas_sgemm(row_major, as_given, as_given, length, width, length, 1, weights, length, values,
                width, 0, output, width);
}

void nearest_centre(int count, int clusters, int axes, In<float> points, In<float> centres,
                    Out<int> labels) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        float best = 1e30F;
        int label = 0;
        for (int c = 0; c < clusters; ++c) {
            float squares = 0;
            for (int d = 0; d < axes; ++d) {
                const float gap = points[i * axes + d] - centres[c * axes + d];
                squares += gap * gap;
            }
            label = squares < best ? c : label;
            best = std::min(best, squares);
        }
        labels[i] = label;
    }
}

void dense_layer(int batch, int inner, int cols, In<float> input, In<float> weights, In<float> bias,
                 Out<float> output) {
    cblas_sgemm(row_major, as_given, transposed, batch, cols, inner, 1, input, inner, weights,
                inner, 0, output, cols);
    for (int row = 0; row < batch; ++row)
        for (int col = 0; col < cols; ++col)
            output[row * cols + col] = std::max(output[row * cols + col] + bias[col], 0.0F);
}

void cluster_sums(int count, int axes, In<float> points, In<int> labels, int clusters,
                  Out<float> sums) {
    std::fill_n(sums, clusters * axes, 0);
#pragma omp parallel for reduction(+ : sums[:clusters * axes])
    for (int i = 0; i < count; ++i)
        for (int d = 0; d < axes; ++d) sums[labels[i] * axes + d] += points[i * axes + d];
}

void embedding_bag(int bags, int length, int width, In<float> table, In<int> tokens,
                   Out<float> output) {
#pragma omp parallel for
    for (int bag = 0; bag < bags; ++bag) {
        float* out = output + bag * width;
        std::fill_n(out, width, 0);
        for (int k = 0; k < length; ++k)
            for (int d = 0; d < width; ++d) out[d] += table[tokens[bag * length + k] * width + d];
        for (int d = 0; d < width; ++d) out[d] /= length;
    }
}

void quantised_layer(int rows, int cols, In<std::int8_t> weights, In<std::int8_t> input,
                     In<float> scales, Out<float> output) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        int total = 0;
        for (int k = 0; k < cols; ++k) total += weights[row * cols + k] * input[k];
        output[row] = total * scales[row];
    }
}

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

auto bags_of_tokens(int bags, int length, int width) {
    constexpr int vocabulary = 50000;
    return Inputs(noise(vocabulary, width), randomised(Array2D<int>(bags, length), 0, vocabulary))
        .to(Floats(bags * width));
}

auto quantised_weights(int rows, int cols) {
    return Inputs(randomised(Array2D<std::int8_t>(rows, cols), -128, 128),
                  randomised(Array<std::int8_t>(cols), -128, 128), noise(rows))
        .to(Floats(rows));
}

const Family family(
    "learning", Part::tuning,
    {
        row("softmax", "softmax of each row", {1000, 1000}, grid_to_grid, loops(softmax),
            &Learning::softmax, in_order(&Learning::softmax_in_order),
            spelling("if and a reciprocal", &Learning::softmax_by_if),
            spelling("pointers and a helper", &Learning::softmax_by_pointers))
            .swept_around({2000, 2000}),
        row(
            "layer_norm", "layer norm", {2048, 768},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(cols), noise(cols)).to(Floats(rows * cols));
            },
            loops(layer_norm), &Learning::layer_norm, in_order(&Learning::layer_norm_in_order)),
        row(
            "convolution_layer", "3 x 3 convolution layer", {48, 32, 58},
            [](int filters, int channels, int side) {
                return Inputs(noise(channels, side, side), noise(filters, channels, 9))
                    .to(Array3D<float>(filters, side - 2, side - 2));
            },
            loops(convolution_layer), &Learning::convolution_layer,
            spelling("taps outermost", &Learning::convolution_layer_taps_first),
            spelling("loop over filters", &Learning::convolution_layer_by_pixel)),
        row(
            "max_pool", "2 x 2 max pooling", {320, 112},
            [](int channels, int side) {
                return Inputs(noise(channels, side, side)).to(Floats(channels * side * side / 4));
            },
            loops(max_pool), &Learning::max_pool),
        row(
            "attention", "one head of attention", {500, 64},
            [](int length, int width) {
                return Inputs(noise(length, width), noise(length, width), noise(length, width))
                    .to(Floats(length * width));
            },
            open_blas(attention), &Learning::attention),
        row(
            "nearest_centre", "k-means: nearest centre", {20000, 25, 32},
            [](int count, int clusters, int axes) {
                return Inputs(noise(count, axes), noise(clusters, axes)).to(Ints(count));
            },
            loops(nearest_centre), &Learning::nearest_centre,
            spelling("helper and continue", &Learning::nearest_centre_by_helper),
            spelling("float4", &Learning::nearest_centre_by_float4))
            .within(rare_outliers),
        row(
            "dense_layer", "dense layer with a ReLU", {64, 784, 1000},
            [](int batch, int inner, int cols) {
                return Inputs(noise(batch, inner), noise(cols, inner), noise(cols))
                    .to(Floats(batch * cols));
            },
            open_blas(dense_layer), &Learning::dense_layer),
        row(
            "cluster_sums", "k-means: sums of 25 clusters", {100000, 20},
            [](int count, int axes) {
                return Inputs(noise(count, axes), indices(count, 25), 25).to(Floats(25 * axes));
            },
            loops(cluster_sums), &Learning::cluster_sums),
        row("embedding_bag", "mean of embeddings", {2000, 20, 128}, bags_of_tokens,
            loops(embedding_bag), &Learning::embedding_bag),
        row("quantised_layer", "8-bit matrix times vector", {4096, 4096}, quantised_weights,
            loops(quantised_layer), &Learning::quantised_layer),
        row(
            "rms_norm", "RMS norm", {1500, 4096},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), noise(cols)).to(Floats(rows * cols));
            },
            loops(rms_norm), &Learning::rms_norm),
        row(
            "depthwise_layer", "depthwise convolution, channels last", {112, 96},
            [](int side, int channels) {
                return Inputs(noise(side, side, channels), noise(3, 3, channels))
                    .to(Floats(side * side * channels));
            },
            loops(depthwise_layer), &Learning::depthwise_layer),
        row("gelu", "GELU", {1000003}, vector_to_vector, loops(gelu), &Learning::gelu),
        row(
            "cross_entropy", "cross-entropy loss", {10000, 100},
            [](int rows, int cols) {
                return Inputs(noise(rows, cols), indices(rows, cols)).to(Floats(1));
            },
            loops(cross_entropy), &Learning::cross_entropy)
            .within({1e-5, 1e-5}),
        row(
            "batch_norm", "batch norm", {3072, 28},
            [](int channels, int side) {
                return Inputs(noise(channels, side, side), noise(channels),
                              randomised(Floats(channels), 0.5, 2))
                    .to(Floats(channels * side * side));
            },
            loops(batch_norm), &Learning::batch_norm),
    });

} // namespace
} // namespace everyday::learning
