#pragma once

#include "io/picture.hh"

#include <Bacon/Texture.hh>

namespace Bacon::inline BACON_ABI::detail {

/// What a picture's whole numbers stand for. Floats are always linear.
enum class Encoding { linear, srgb };

struct Textures {
    [[nodiscard]] static Texture from(const Picture& picture, Encoding encoding);
};

[[nodiscard]] Array2D<float4> linear_pixels(const Picture& picture, Encoding encoding);

/// For `Texels::levels`.
[[nodiscard]] Array<float> byte_levels();

} // namespace Bacon::inline BACON_ABI::detail
