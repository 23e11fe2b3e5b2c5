#include "scene/textures.hh"

#include "io/problem.hh"

#include <algorithm>
#include <cmath>

namespace Bacon::inline BACON_ABI {
namespace detail {
namespace {

float from_srgb(float level) {
    return level <= 0.04045F ? level / 12.92F : std::pow((level + 0.055F) / 1.055F, 2.4F);
}

Array2D<float4> made_opaque(const Array2D<float3>& pixels) {
    Array2D<float4> opaque(pixels.rows(), pixels.cols());
    std::ranges::transform(pixels, opaque.begin(), [](const float3& pixel) {
        return float4{pixel.x, pixel.y, pixel.z, 1};
    });
    return opaque;
}

std::shared_ptr<const TextureView> view_of_floats(const Array2D<float4>& pixels) {
    return std::make_shared<TextureView>(
        TextureView{pixels.rows(), pixels.cols(), Sheet::of_floats, {{}, {}, pixels}});
}

} // namespace

Array2D<float4> linear_pixels(const Picture& picture, Encoding encoding) {
    Array2D<float4> pixels;
    store_pixels(picture, type_of<Array2D<float4>>(), &pixels);
    if (picture.holds_floats() || encoding == Encoding::linear) return pixels;
    for (float4& pixel : pixels)
        pixel = {from_srgb(pixel.x), from_srgb(pixel.y), from_srgb(pixel.z), pixel.w};
    return pixels;
}

Array<float> byte_levels() {
    Array<float> levels(512);
    for (int byte = 0; byte < 256; ++byte) {
        const float level = static_cast<float>(byte) / 255;
        levels.set(Sheet::of_linear_bytes + byte, level);
        levels.set(Sheet::of_srgb_bytes + byte, from_srgb(level));
    }
    return levels;
}

Texture Textures::from(const Picture& picture, Encoding encoding) {
    Texture texture;
    if (picture.white != 255) {
        texture.state = view_of_floats(linear_pixels(picture, encoding));
        return texture;
    }
    Array2D<uchar4> pixels;
    store_pixels(picture, type_of<Array2D<uchar4>>(), &pixels);
    Array<unsigned> words(pixels.size());
    std::ranges::transform(pixels, words.begin(), [](const uchar4& pixel) {
        return pixel.x | pixel.y << 8 | pixel.z << 16 | unsigned{pixel.w} << 24;
    });
    const int curve = encoding == Encoding::srgb ? Sheet::of_srgb_bytes : Sheet::of_linear_bytes;
    texture.state = std::make_shared<TextureView>(
        TextureView{picture.rows, picture.cols, curve, {words, byte_levels(), {}}});
    return texture;
}

} // namespace detail

Texture::Texture() : Texture(Array2D<float4>(1, 1, {{1, 1, 1, 1}})) {}

Texture::Texture(const Array2D<float3>& pixels) : Texture(detail::made_opaque(pixels)) {}

Texture::Texture(const Array2D<float4>& pixels) {
    detail::blaming("Texture", [&] { detail::Picture::check_size(pixels.rows(), pixels.cols()); });
    state = detail::view_of_floats(pixels.clone());
}

Texture Texture::load(const std::string& path) {
    Texture texture;
    detail::blaming(path, [&] {
        texture = detail::Textures::from(detail::load_picture(path), detail::Encoding::srgb);
    });
    return texture;
}

} // namespace Bacon::inline BACON_ABI
