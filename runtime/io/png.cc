#include "io/picture.hh"
#include "io/problem.hh"

#include <png.h>

#include <cstring>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// libpng's state for reading or writing one file.
class PngCodec {
  public:
    enum Direction { reading, writing };

    explicit PngCodec(Direction direction) : direction(direction) {
        const auto create = direction == reading ? png_create_read_struct : png_create_write_struct;
        // A failure here leaves `info` null.
        (void)completes(escape, [&] {
            png = create(PNG_LIBPNG_VER_STRING, this, leave, [](png_structp, const char*) {});
            if (!png) return;
            png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            info = png_create_info_struct(png);
        });
    }
    ~PngCodec() {
        if (direction == reading)
            png_destroy_read_struct(&png, &info, nullptr);
        else
            png_destroy_write_struct(&png, &info);
    }
    PngCodec(const PngCodec&) = delete;
    PngCodec& operator=(const PngCodec&) = delete;

    template <class Calls>
    void run(Calls calls) {
        if (!info) throw std::bad_alloc();
        if (!completes(escape, calls))
            throw Problem{(direction == reading ? "damaged PNG: " : "cannot write: ") + message};
    }

    png_structp png = nullptr;
    png_infop info = nullptr;

  private:
    [[noreturn]] static void leave(png_structp png, const char* message) {
        auto& self = *static_cast<PngCodec*>(png_get_error_ptr(png));
        self.message = message;
        std::longjmp(self.escape, 1);
    }

    Direction direction;
    std::jmp_buf escape{};
    std::string message;
};

void take_bytes(png_structp png, png_bytep into, std::size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (rest.size() < count) png_error(png, "the file is cut short");
    std::memcpy(into, rest.data(), count);
    rest.remove_prefix(count);
}

void put_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    static_cast<std::ostream*>(png_get_io_ptr(png))
        ->write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(count));
}

} // namespace

Picture decode_png(std::string_view file) {
    PngCodec codec(PngCodec::reading);
    png_structp png = codec.png;
    png_infop info = codec.info;
    codec.run([&] {
        png_set_read_fn(png, &file, take_bytes);
        // Keeps only what makes pixels: compressed comments can unpack to gigabytes.
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png, info);
    });
    const std::int64_t rows = png_get_image_height(png, info);
    const std::int64_t cols = png_get_image_width(png, info);
    Picture::check_size(rows, cols); // Before libpng makes room for a row.

    int passes = 0;
    codec.run([&] {
        png_set_expand(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    Picture picture(rows, cols, png_get_channels(png, info),
                    (1U << png_get_bit_depth(png, info)) - 1);
    codec.run([&] {
        for (int pass = 0; pass < passes; ++pass)
            for (int row = 0; row < picture.rows; ++row)
                png_read_row(png, picture.row(row), nullptr);
        png_read_end(png, nullptr);
    });
    return picture;
}

void encode_png(const Picture& picture, std::ostream& out) {
    const int colours = picture.channels == 1   ? PNG_COLOR_TYPE_GRAY
                        : picture.channels == 3 ? PNG_COLOR_TYPE_RGB
                                                : PNG_COLOR_TYPE_RGB_ALPHA;
    PngCodec codec(PngCodec::writing);
    codec.run([&] {
        png_set_write_fn(codec.png, &out, put_bytes, [](png_structp) {});
        png_set_IHDR(codec.png, codec.info, picture.cols, picture.rows,
                     8 * static_cast<int>(picture.sample_bytes()), colours, PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(codec.png, codec.info);
        for (int row = 0; row < picture.rows; ++row) png_write_row(codec.png, picture.row(row));
        png_write_end(codec.png, nullptr);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
