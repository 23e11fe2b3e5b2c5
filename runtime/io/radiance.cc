// Radiance's .hdr. Our copy of stb is private, since a host may have set the switches of its own.
#include "io/picture.hh"
#include "io/problem.hh"

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cstring>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// From memory, stb would take zeros for whatever a file lacks, and might never stop.
struct WatchedBytes {
    std::string_view rest;
    bool ran_out = false;

    static int read(void* self, char* into, int wanted) {
        auto& [rest, ran_out] = *static_cast<WatchedBytes*>(self);
        ran_out |= rest.empty();
        // These end a line of the header, and make a run of pixels go forward.
        if (ran_out) std::memset(into, '\n', wanted);
        const std::size_t count = rest.copy(into, wanted);
        rest.remove_prefix(count);
        return ran_out ? wanted : static_cast<int>(count);
    }
    static constexpr stbi_io_callbacks callbacks{read, [](void*, int) {}, [](void*) { return 0; }};
};

Picture decode_top_first(std::string_view file) {
    int rows = 0, cols = 0;
    WatchedBytes header{file};
    if (stbi_info_from_callbacks(&WatchedBytes::callbacks, &header, &cols, &rows, nullptr) == 0)
        throw Problem{"damaged Radiance picture, or one that is not RGBE in rows from the left"};
    Picture picture(rows, cols, 3, Picture::floats);

    // Four bytes a pixel, or else two for a run of up to 127 in each channel.
    const bool has_runs = cols >= 8 && cols < 32768;
    const std::int64_t shortest_row = has_runs ? 4 + 8 * ((cols + 126) / 127) : 4L * cols;
    const Problem too_short{"the file is cut short"};
    if (std::ssize(file) < rows * shortest_row) throw Problem(too_short);

    WatchedBytes bytes{file};
    const std::unique_ptr<float, void (*)(void*)> samples(
        stbi_loadf_from_callbacks(&WatchedBytes::callbacks, &bytes, &cols, &rows, nullptr, 3),
        stbi_image_free);
    if (bytes.ran_out) throw Problem(too_short);
    if (!samples) throw Problem{std::string("damaged Radiance picture: ") + stbi_failure_reason()};
    std::memcpy(picture.row(0), samples.get(), picture.rows * picture.row_bytes());
    return picture;
}

} // namespace

Picture decode_radiance(std::string_view file) {
    const std::size_t header_end = file.find("\n\n");
    if (header_end == file.npos || !file.substr(header_end + 2).starts_with("+Y "))
        return decode_top_first(file);
    // stb reads only pictures whose top row comes first.
    std::string turned(file);
    turned[header_end + 2] = '-';
    Picture picture = decode_top_first(turned);
    for (int top = 0, bottom = picture.rows - 1; top < bottom; ++top, --bottom)
        std::swap_ranges(picture.row(top), picture.row(top + 1), picture.row(bottom));
    return picture;
}

void encode_radiance(const Picture& picture, std::ostream& out) {
    const auto* first = reinterpret_cast<const float*>(picture.row(0));
    std::vector<float> samples(first, first + 3L * picture.rows * picture.cols);
    if (samples.size() > INT32_MAX) throw Problem{"too many pixels for a Radiance picture"};
    for (float& sample : samples) sample = sample > 0 ? std::min(sample, 1e38F) : 0;
    const auto put = [](void* stream, void* bytes, int count) {
        static_cast<std::ostream*>(stream)->write(static_cast<const char*>(bytes), count);
    };
    stbi_write_hdr_to_func(put, &out, picture.cols, picture.rows, 3, samples.data());
}

} // namespace Bacon::inline BACON_ABI::detail
