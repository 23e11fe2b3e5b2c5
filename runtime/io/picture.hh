// Pictures as their formats store them, between the codecs and users' arrays.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <csetjmp>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

struct Picture {
    /// For `white`: the samples are the host's floats, and may be brighter than white.
    static constexpr unsigned floats = 0;

    Picture(std::int64_t rows, std::int64_t cols, int channels, unsigned white = 255);

    /// Throws a `Problem` if that is no pixels, or too many. The constructor does so too.
    static void check_size(std::int64_t rows, std::int64_t cols);

    [[nodiscard]] bool holds_floats() const { return white == floats; }
    [[nodiscard]] std::size_t sample_bytes() const {
        return holds_floats() ? 4 : white > 255 ? 2 : 1;
    }
    [[nodiscard]] std::size_t row_bytes() const { return sample_bytes() * cols * channels; }
    [[nodiscard]] std::uint8_t* row(int index) const { return bytes.get() + index * row_bytes(); }

    int rows, cols;
    int channels;   ///< Grey, grey and alpha, RGB or RGBA.
    unsigned white; ///< Above 255, a sample is two bytes, the high one first.
    /// Left unset, so that a header's claims cost no memory until the data bear them out.
    std::unique_ptr<std::uint8_t[]> bytes;
};

/// By content, since pictures from the web often carry another format's extension.
[[nodiscard]] Picture decode_picture(std::string_view file);
[[nodiscard]] Picture load_picture(const std::string& path);
/// Resizes a two-dimensional array of pixels, and converts the picture's to them.
void store_pixels(const Picture& picture, const TypeInfo& type, void* array);

[[nodiscard]] Picture decode_png(std::string_view file);
[[nodiscard]] Picture decode_jpeg(std::string_view file);
[[nodiscard]] Picture decode_netpbm(std::string_view file);
[[nodiscard]] Picture decode_radiance(std::string_view file);
[[nodiscard]] Picture decode_exr(std::string_view file);
[[nodiscard]] Picture decode_pfm(std::string_view file);

// JPEG takes samples of one byte, and the other two of one or two.
void encode_png(const Picture& picture, std::ostream& out);
void encode_jpeg(const Picture& picture, std::ostream& out);
void encode_netpbm(const Picture& picture, std::ostream& out);

// These take floats.
void encode_radiance(const Picture& picture, std::ostream& out);
void encode_exr(const Picture& picture, std::ostream& out);
void encode_pfm(const Picture& picture, std::ostream& out);

/// libpng and libjpeg report errors by `longjmp`, so `calls` must make nothing with a destructor.
template <class Calls>
[[nodiscard]] bool completes(std::jmp_buf& escape, Calls calls) {
    if (setjmp(escape)) return false;
    calls();
    return true;
}

} // namespace Bacon::inline BACON_ABI::detail
