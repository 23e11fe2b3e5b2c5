// Inputs for the rows. Each row's are the same in every run, whichever other rows are chosen.
#pragma once

#include <Bacon/Array.hh>
#include <Bacon/Image.hh>

#include <cstdint>
#include <tuple>
#include <type_traits>

namespace everyday {

using Bacon::Array, Bacon::Array2D, Bacon::Array3D, Bacon::Image2D;
using Bacon::float2, Bacon::float3, Bacon::float4, Bacon::int2, Bacon::uchar4;
using Byte = std::uint8_t;
using Bytes = Array<Byte>;
using Floats = Array<float>;
using Ints = Array<int>;

/// A kernel's arguments. `to` adds the array that the peer writes. A `void` kernel takes a copy of
/// that array as its last argument, and updates it.
template <class... Given>
struct Inputs {
    std::tuple<Given...> values;

    explicit Inputs(const Given&... given) : values(given...) {}

    template <class Output>
    [[nodiscard]] auto to(const Output& output) const {
        return [all = std::tuple_cat(std::tuple<Output>(output), values)](auto use) {
            return std::apply(use, all);
        };
    }
};

void restart_random();

/// The next of a fixed sequence, in [low, high).
double random_in(double low, double high);

/// Fills an array of scalars or vectors.
template <class Filled>
Filled randomised(Filled array, double low = -1, double high = 1) {
    for (auto& element : array) {
        using T = std::remove_reference_t<decltype(element)>;
        if constexpr (std::is_arithmetic_v<T>)
            element = static_cast<T>(random_in(low, high));
        else
            for (int i = 0; i < Bacon::detail::Components<T>::count; ++i)
                element[i] = random_in(low, high);
    }
    return array;
}

/// Floats in [-1, 1).
Floats noise(int size);
Array2D<float> noise(int rows, int cols);
Array3D<float> noise(int deep, int rows, int cols);

/// Bytes of every value.
Image2D<Byte> grey_picture(int rows, int cols);
Array3D<Byte> interleaved_picture(int rows, int cols);
Array2D<uchar4> rgba_picture(int rows, int cols);

/// Integers in [0, limit).
Ints indices(int size, int limit);

/// The pattern of a square sparse matrix, or a graph: row i has columns[starts[i]] up to
/// columns[starts[i + 1]], in ascending order and without repeats.
struct Pattern {
    Ints starts;
    Ints columns;

    [[nodiscard]] int entries() const { return static_cast<int>(columns.size()); }
};

/// Rows have from 1 to about twice `mean_length` entries, within `reach` of the diagonal.
Pattern sparse_pattern(int rows, int mean_length, int reach);

// The data of the commonest rows.
inline auto vector_to_vector(int size) { return Inputs(noise(size)).to(Floats(size)); }
inline auto grid_to_grid(int rows, int cols) {
    return Inputs(noise(rows, cols)).to(Floats(rows * cols));
}
inline auto volume_to_volume(int deep, int rows, int cols) {
    return Inputs(noise(deep, rows, cols)).to(Floats(deep * rows * cols));
}
inline auto grey_to_grey(int rows, int cols) {
    return Inputs(grey_picture(rows, cols)).to(Bytes(rows * cols));
}

} // namespace everyday
