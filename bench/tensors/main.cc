#include "gen/NoBatches.hh"
#include "gen/Tensors.hh"
#include "harness/contest.hh"

#include <immintrin.h>

namespace bench {
namespace {

using Floats = Bacon::Array<float>;
using Cube = Bacon::Array3D<float>;
using Batch = Bacon::Array4D<float>;

template <class First, class Second>
void compare(double work, const First& first, const Second& second) {
    Floats ours;
    Floats theirs;
    serve({.work = work,
           .ours = into(ours, first),
           .peers = {into(theirs, second)},
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-5});
}

void products_contest(bool by_slices, int size) {
    constexpr int batch = 4;
    constexpr int heads = 8;
    auto a = randomised(Cube(batch * heads, size, size));
    auto b = randomised(Cube(batch * heads, size, size));
    const auto in_batches = [&](Cube& cube) {
        return Batch::view(cube.ptr(), batch, heads, size, size);
    };
    compare(
        1.0 * size * size * size,
        [&]() -> Floats {
            if (by_slices) return Tensors().products_of_slices(a, b);
            return Tensors().products(in_batches(a), in_batches(b));
        },
        [&] { return Tensors().plain_products(a, b); });
}

void layer_contest(bool against_folded, int size) {
    constexpr int batch = 8;
    constexpr int channels = 32;
    const auto input = randomised(Batch(batch, channels, size + 2, size + 2));
    auto filters = randomised(Batch(channels, channels, 3, 3));
    Batch output(batch, channels, size, size);
    const auto picture_by_picture = [&] {
        for (int i = 0; i < batch; ++i) {
            Cube features = output.slice(i);
            Tensors().plain_layer(input.slice(i), Cube::view(filters.ptr(), channels, channels, 9),
                                  features);
        }
        return output;
    };
    compare(
        1.0 * size * size, [&] { return Tensors().layer(input, filters); },
        [&] { return against_folded ? NoBatches().layer(input, filters) : picture_by_picture(); });
}

void flat_contest(int size) {
    const auto a = randomised(Cube(size, size, size));
    compare(
        1.0 * size * size * size, [&] { return Tensors().rectified(a); },
        [&] { return Tensors().plain_rectified(a); });
}

/// `count` is a multiple of 8.
void scale(const Bacon::half* from, int count, float factor, Bacon::half* to) {
#pragma omp parallel for
    for (int i = 0; i < count; i += 8) {
        const __m256 floats =
            _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                         _mm256_cvtps_ph(floats * factor, _MM_FROUND_TO_NEAREST_INT));
    }
}

void halves_contest(int count) {
    using Halves = Bacon::Array<Bacon::half>;
    const auto values = randomised(Halves(count));
    Halves ours(count);
    Halves theirs(count);
    serve({.work = 1.0 * count,
           .ours = [&] { Tensors().scale_halves(values, 0.3F, ours); },
           .peers = {[&] { scale(values.ptr(), count, 0.3F, theirs.ptr()); }},
           .difference = [&] { return difference(ours, theirs); }});
}

} // namespace

void workload(const Arguments& arguments) {
    const std::string& name = arguments.word(0);
    const int size = arguments.number(1);
    if (name == "products" || name == "slices")
        products_contest(name == "slices", size);
    else if (name == "layer" || name == "batches")
        layer_contest(name == "batches", size);
    else if (name == "flat")
        flat_contest(size);
    else
        halves_contest(size);
}

} // namespace bench
