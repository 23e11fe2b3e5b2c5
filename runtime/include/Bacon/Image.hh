// Arrays whose reads, in a kernel, clamp each coordinate to the edge.
#pragma once

#include <Bacon/Array.hh>

namespace cl {
class Image2D;
class Image3D;
struct ImageFormat;
} // namespace cl

namespace Bacon {
inline namespace BACON_ABI {

template <class T>
class Image2D : public Array2D<T> {
  public:
    using Array2D<T>::Array2D;
    Image2D() = default;
    Image2D(const Array2D<T>& array) : Array2D<T>(array) {}

    [[nodiscard]] static Image2D view(T* memory, detail::Extent rows, detail::Extent cols) {
        return Array2D<T>::view(memory, rows, cols);
    }
    [[nodiscard]] Image2D clone() const { return Array2D<T>::clone(); }

    // Defined by <Bacon/OpenCL.hh>.
    [[nodiscard]] cl::ImageFormat image_format() const;
    [[nodiscard]] cl::Image2D data() const;
};

template <class T>
class Image3D : public Array3D<T> {
  public:
    using Array3D<T>::Array3D;
    Image3D() = default;
    Image3D(const Array3D<T>& array) : Array3D<T>(array) {}

    [[nodiscard]] static Image3D view(T* memory, detail::Extent deep, detail::Extent rows,
                                      detail::Extent cols) {
        return Array3D<T>::view(memory, deep, rows, cols);
    }
    [[nodiscard]] Image3D clone() const { return Array3D<T>::clone(); }
    [[nodiscard]] detail::Slice<Image2D<T>> slice(std::int64_t dep) const {
        return detail::Slice<Image2D<T>>(Array3D<T>::slice(dep));
    }

    // Defined by <Bacon/OpenCL.hh>.
    [[nodiscard]] cl::ImageFormat image_format() const;
    [[nodiscard]] cl::Image3D data() const;
};

} // namespace BACON_ABI
} // namespace Bacon
