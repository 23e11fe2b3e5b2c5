// Pictures as their formats store them, between the codecs and users' arrays.
#pragma once

#include <Bacon/detail/Version.hh>

#include <csetjmp>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

struct Picture {
    Picture(std::int64_t rows, std::int64_t cols, int channels, unsigned white = 255);

    /// Throws a `Problem` if that is no pixels, or too many. The constructor does so too.
    static void check_size(std::int64_t rows, std::int64_t cols);

    [[nodiscard]] std::size_t sample_bytes() const { return white > 255 ? 2 : 1; }
    [[nodiscard]] std::size_t row_bytes() const { return sample_bytes() * cols * channels; }
    [[nodiscard]] std::uint8_t* row(int index) const { return bytes.get() + index * row_bytes(); }

    int rows, cols;
    int channels;   ///< Grey, grey and alpha, RGB or RGBA.
    unsigned white; ///< Above 255, a sample is two bytes, the high one first.
    /// Left unset, so that a header's claims cost no memory until the data bear them out.
    std::unique_ptr<std::uint8_t[]> bytes;
};

[[nodiscard]] Picture decode_png(std::string_view file);
[[nodiscard]] Picture decode_jpeg(std::string_view file);
[[nodiscard]] Picture decode_netpbm(std::string_view file);

// These take samples of one byte.
void encode_png(const Picture& picture, std::ostream& out);
void encode_jpeg(const Picture& picture, std::ostream& out);
void encode_netpbm(const Picture& picture, std::ostream& out);

/// libpng and libjpeg report errors by `longjmp`, so `calls` must make nothing with a destructor.
template <class Calls>
[[nodiscard]] bool completes(std::jmp_buf& escape, Calls calls) {
    if (setjmp(escape)) return false;
    calls();
    return true;
}

} // namespace Bacon::inline BACON_ABI::detail
