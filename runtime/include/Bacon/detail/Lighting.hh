// What kernels read of pictures and lights. Each struct has a twin under kernels/bacon.
#pragma once

#include <Bacon/Array.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// One of the equally likely cells of an alias table.
struct Choice {
    float share; ///< Of the cell, that goes to `first`.
    int first, second;
};

/// Where a picture lies among `Texels`, and how it is read.
struct Sheet {
    enum Wrap { repeating, clamped, mirrored };
    enum Curve { of_floats = -1, of_linear_bytes = 0, of_srgb_bytes = 256 };

    int first, rows, cols;
    int curve;
    int2 wraps;
};

struct Texels {
    Array<unsigned> bytes; ///< Red is the lowest, and alpha the highest.
    Array<float> levels;   ///< What a byte stands for, from its curve on.
    Array<float4> floats;

    [[nodiscard]] const Texels& view() const { return *this; }
};

struct TextureView {
    int rows = 0, cols = 0;
    int _curve = Sheet::of_floats;
    Texels _texels;
};

struct EnvironmentView {
    int _rows = 0, _cols = 0;
    Array<float4> _pixels;  ///< w is the density that a pixel would have on the equator.
    Array<Choice> _choices; ///< Of pixels. Empty if all are black.
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
