// A panorama, and the table by which kernels pick its bright pixels.
#include "io/problem.hh"
#include "scene/choices.hh"
#include "scene/textures.hh"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace Bacon::inline BACON_ABI {
namespace detail {
namespace {

template <class Pixel>
Array<float4> checked_radiances(const Array2D<Pixel>& pixels) {
    Picture::check_size(pixels.rows(), pixels.cols());
    Array<float4> radiances(pixels.size());
    float4* next = radiances.ptr();
    for (const Pixel& pixel : pixels) {
        if (!std::isfinite(brightness(pixel))) {
            const auto index = &pixel - pixels.ptr();
            throw Problem{"the pixel in row " + std::to_string(index / pixels.cols()) +
                          " and column " + std::to_string(index % pixels.cols()) +
                          " is not finite"};
        }
        *next++ = {std::max(pixel.x, 0.0F), std::max(pixel.y, 0.0F), std::max(pixel.z, 0.0F), 0};
    }
    return radiances;
}

/// The light from each pixel's part of the sky, into which its neighbours are blended.
std::vector<double> powers_of(const EnvironmentView& sky) {
    const float4* pixels = sky._pixels.ptr();
    const auto blend = [](double before, double here, double after) {
        return (before + 6 * here + after) / 8;
    };
    std::vector<double> powers(sky._pixels.size()), line(sky._cols);
    for (int row = 0; row < sky._rows; ++row) {
        const float4* above = pixels + std::max(row - 1, 0) * sky._cols;
        const float4* here = pixels + row * sky._cols;
        const float4* below = pixels + std::min(row + 1, sky._rows - 1) * sky._cols;
        for (int col = 0; col < sky._cols; ++col)
            line[col] =
                blend(brightness(above[col]), brightness(here[col]), brightness(below[col]));
        const double ring = std::sin(std::numbers::pi * (row + 0.5) / sky._rows);
        for (int col = 0; col < sky._cols; ++col) {
            powers[row * sky._cols + col] = ring * blend(line[(col > 0 ? col : sky._cols) - 1],
                                                         line[col], line[(col + 1) % sky._cols]);
        }
    }
    return powers;
}

template <class Pixel>
std::shared_ptr<const EnvironmentView> view_of_sky(const Array2D<Pixel>& pixels) {
    EnvironmentView sky{pixels.rows(), pixels.cols(), checked_radiances(pixels), {}};
    const std::vector<double> powers = powers_of(sky);
    sky._choices = Array<Choice>(choices_among(powers));
    const double total = std::accumulate(powers.begin(), powers.end(), 0.0);
    const double pixel_angle =
        2 * std::numbers::pi * std::numbers::pi / static_cast<double>(powers.size());
    float4* pixel = sky._pixels.ptr();
    for (const double power : powers)
        pixel++->w = total > 0 ? static_cast<float>(power / total / pixel_angle) : 0;
    return std::make_shared<EnvironmentView>(sky);
}

} // namespace
} // namespace detail

Environment::Environment() : Environment(float3{}) {}

// Rows of their own keep the samples from crowding at the poles.
Environment::Environment(float3 radiance)
    : Environment(Array2D<float3>(32, 1, std::vector(32, radiance))) {}

Environment::Environment(const Array2D<float3>& pixels) {
    detail::blaming("Environment", [&] { state = detail::view_of_sky(pixels); });
}

Environment Environment::load(const std::string& path) {
    Environment sky;
    detail::blaming(path, [&] {
        sky.state =
            detail::view_of_sky(linear_pixels(detail::load_picture(path), detail::Encoding::srgb));
    });
    return sky;
}

} // namespace Bacon::inline BACON_ABI
