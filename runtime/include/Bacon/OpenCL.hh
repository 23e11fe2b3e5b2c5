// For hosts that mix in OpenCL of their own.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <Bacon/Context.hh>
#include <Bacon/Image.hh>
#include <Bacon/Kernel.hh>
#include <Bacon/detail/Native.hh>

namespace Bacon {
inline namespace BACON_ABI {

/// The device, context and in-order queue that kernels use.
class Context {
  public:
    [[nodiscard]] static Context* get_instance() {
        // Never destroyed: the driver may be gone by then.
        static Context* const instance = new Context(detail::native_device());
        return instance;
    }

    [[nodiscard]] static cl::Device best_opencl_device() { return get_instance()->dev; }

    /// Builds a file of OpenCL C. An `Error` carries the log if that fails.
    [[nodiscard]] static cl::Program load_opencl_program(const std::string& path) {
        return cl::Program(detail::build_program_file(path));
    }

    cl::Device dev;
    cl::Context ctx;
    cl::CommandQueue queue;
    bool& show_timing = Kernel::show_timing;

  private:
    explicit Context(const detail::NativeDevice& device)
        : dev(device.id, true), ctx(device.context, true), queue(device.queue, true) {}
};

namespace detail {

/// A 64-bit element is two 32-bit channels, the low one first.
template <class T>
cl::ImageFormat image_format_of() {
    static_assert(std::is_integral_v<T> || std::is_same_v<T, float>,
                  "only an image of integers or floats has an OpenCL format");
    if (std::is_same_v<T, float>) return {CL_R, CL_FLOAT};
    if (sizeof(T) == 8) return {CL_RG, CL_UNSIGNED_INT32};
    constexpr cl_channel_type types[2][3] = {
        {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
        {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32}};
    return {CL_R, types[std::is_signed_v<T>][sizeof(T) / 2 % 4]};
}

template <class Image>
cl_mem copy_to_image(const Image& image, cl_mem_object_type type, int deep) {
    cl_image_desc shape{};
    shape.image_type = type;
    shape.image_width = image.cols();
    shape.image_height = image.rows();
    shape.image_depth = deep;
    return image.size() == 0 ? nullptr : make_image(image.image_format(), shape, image.ptr());
}

} // namespace detail

template <class T>
cl::Buffer Array<T>::data() const {
    return cl::Buffer(detail::native_buffer(*this), true);
}

template <class T>
cl::ImageFormat Image2D<T>::image_format() const {
    return detail::image_format_of<T>();
}

template <class T>
cl::ImageFormat Image3D<T>::image_format() const {
    return detail::image_format_of<T>();
}

template <class T>
cl::Image2D Image2D<T>::data() const {
    return cl::Image2D(detail::copy_to_image(*this, CL_MEM_OBJECT_IMAGE2D, 1));
}

template <class T>
cl::Image3D Image3D<T>::data() const {
    return cl::Image3D(detail::copy_to_image(*this, CL_MEM_OBJECT_IMAGE3D, this->deep()));
}

} // namespace BACON_ABI
} // namespace Bacon
