#include "io/orientation.hh"
#include "io/picture.hh"
#include "io/problem.hh"

// These need <cstdio> first, and this order.
#include <jpeglib.h>

#include <jerror.h>

#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int quality = 92;
constexpr int exif_marker = JPEG_APP0 + 1;

/// libjpeg's state for reading or writing one file.
template <class State>
class JpegCodec {
  public:
    explicit JpegCodec(const char* on_failure) : on_failure(on_failure) {
        state.err = jpeg_std_error(&errors);
        state.client_data = this;
        errors.error_exit = leave;
        errors.emit_message = warn;
    }
    ~JpegCodec() { jpeg_destroy(common()); }
    JpegCodec(const JpegCodec&) = delete;
    JpegCodec& operator=(const JpegCodec&) = delete;

    template <class Calls>
    void run(Calls calls) {
        if (completes(escape, calls)) return;
        char message[JMSG_LENGTH_MAX];
        errors.format_message(common(), message);
        throw Problem{on_failure + std::string(errors.msg_code == JWRN_JPEG_EOF
                                                   ? "the file is cut short"
                                                   : message)};
    }

    State state{};

  private:
    j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&state); }

    [[noreturn]] static void leave(j_common_ptr state) {
        std::longjmp(static_cast<JpegCodec*>(state->client_data)->escape, 1);
    }

    /// After most warnings libjpeg would go on with pixels of its own invention.
    static void warn(j_common_ptr state, int level) {
        const int code = state->err->msg_code;
        const bool harmless =
            code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
        if (level < 0 && !harmless) leave(state);
    }

    const char* on_failure;
    jpeg_error_mgr errors{};
    std::jmp_buf escape{};
};

/// Passes libjpeg's output on to a stream.
struct Destination : jpeg_destination_mgr {
    explicit Destination(std::ostream& out) : jpeg_destination_mgr(), out(out) {
        init_destination = [](j_compress_ptr state) { of(state).flush(0); };
        empty_output_buffer = [](j_compress_ptr state) -> boolean {
            of(state).flush(sizeof buffer);
            return TRUE;
        };
        term_destination = [](j_compress_ptr state) {
            of(state).flush(sizeof buffer - state->dest->free_in_buffer);
        };
    }

    static Destination& of(j_compress_ptr state) { return *static_cast<Destination*>(state->dest); }

    void flush(std::size_t bytes) {
        out.write(reinterpret_cast<const char*>(buffer), static_cast<std::streamsize>(bytes));
        next_output_byte = buffer;
        free_in_buffer = sizeof buffer;
    }

    std::ostream& out;
    JOCTET buffer[4096]{};
};

Orientation orientation_of(const jpeg_decompress_struct& state) {
    constexpr std::string_view signature("Exif\0\0", 6); // XMP uses the same marker.
    for (jpeg_saved_marker_ptr marker = state.marker_list; marker; marker = marker->next) {
        const std::string_view bytes(reinterpret_cast<char*>(marker->data), marker->data_length);
        if (bytes.starts_with(signature)) return exif_orientation(bytes.substr(signature.size()));
    }
    return {};
}

} // namespace

Picture decode_jpeg(std::string_view file) {
    JpegCodec<jpeg_decompress_struct> codec("damaged or unusual JPEG: ");
    jpeg_decompress_struct& state = codec.state;
    codec.run([&] {
        jpeg_create_decompress(&state);
        jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(file.data()), file.size());
        jpeg_save_markers(&state, exif_marker, 0xFFFF);
        jpeg_read_header(&state, TRUE);
    });
    if (state.out_color_space != JCS_GRAYSCALE && state.out_color_space != JCS_RGB)
        throw Problem{"this JPEG is neither grey nor RGB; it may be CMYK, for print"};

    const Orientation orientation = orientation_of(state);
    Picture picture(state.image_height, state.image_width, state.num_components);
    codec.run([&] {
        jpeg_start_decompress(&state);
        for (int index = 0; index < picture.rows; ++index) {
            JSAMPROW row = picture.row(index);
            jpeg_read_scanlines(&state, &row, 1);
        }
        jpeg_finish_decompress(&state);
    });
    return upright(std::move(picture), orientation);
}

void encode_jpeg(const Picture& picture, std::ostream& out) {
    Destination destination(out);
    JpegCodec<jpeg_compress_struct> codec("cannot write: ");
    jpeg_compress_struct& state = codec.state;
    codec.run([&] {
        jpeg_create_compress(&state);
        state.dest = &destination;
        state.image_width = picture.cols;
        state.image_height = picture.rows;
        state.input_components = picture.channels;
        state.in_color_space = picture.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
        jpeg_set_defaults(&state);
        jpeg_set_quality(&state, quality, TRUE);
        // Colour at full resolution: rendered edges are sharper than a camera's.
        state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
        state.optimize_coding = TRUE;
        jpeg_start_compress(&state, TRUE);
        for (int index = 0; index < picture.rows; ++index) {
            JSAMPROW row = picture.row(index);
            jpeg_write_scanlines(&state, &row, 1);
        }
        jpeg_finish_compress(&state);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
