// What the host passes for a kernel's `Texture` and `Environment`. Neither changes once it is made,
// and copies share their pixels.
#pragma once

#include <Bacon/Mesh.hh>
#include <Bacon/detail/Lighting.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {
struct Textures;
} // namespace detail

class Texture {
  public:
    /// White.
    Texture();
    /// Both copy their pixels, which are in linear light. Row 0 is the top.
    Texture(const Array2D<float3>& pixels);
    Texture(const Array2D<float4>& pixels);
    Texture(const Texture&) = default;
    Texture& operator=(const Texture&) = default;

    /// From any picture file. Those of whole numbers, as PNG and JPEG are, are taken for sRGB.
    [[nodiscard]] static Texture load(const std::string& path);

    [[nodiscard]] int rows() const { return state->rows; }
    [[nodiscard]] int cols() const { return state->cols; }

  private:
    friend detail::Textures;
    friend detail::Trees;
    [[nodiscard]] const detail::TextureView& view() const { return *state; }

    std::shared_ptr<const detail::TextureView> state;
};

/// A panorama by longitude and latitude. The top is +y, and the middle is -z.
class Environment {
  public:
    /// Black.
    Environment();
    /// The same from every direction.
    explicit Environment(float3 radiance);
    /// Copies the pixels, and throws if one is not finite. A negative number counts as 0.
    Environment(const Array2D<float3>& pixels);
    Environment(const Environment&) = default;
    Environment& operator=(const Environment&) = default;

    /// As `Texture::load` does.
    [[nodiscard]] static Environment load(const std::string& path);

  private:
    friend detail::Trees;
    [[nodiscard]] const detail::EnvironmentView& view() const { return *state; }

    std::shared_ptr<const detail::EnvironmentView> state;
};

namespace detail {

template <>
struct Description<Texture> {
    static TypeInfo make() { return asset<Texture>("Texture"); }
};

template <>
struct Description<Environment> {
    static TypeInfo make() { return asset<Environment>("Environment"); }
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
