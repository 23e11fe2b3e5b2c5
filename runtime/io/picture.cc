// Converts between a picture's samples and an array's pixels.
#include "io/picture.hh"

#include "io/formats.hh"
#include "io/lines.hh"
#include "io/number_array.hh"

#include <algorithm>
#include <array>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::int64_t most_pixels = 1 << 30;
constexpr std::int64_t longest_side = 1 << 24;

/// Red, green, blue and alpha, from 0 to 1.
using Colour = std::array<float, 4>;

/// Reads `channels` samples as a colour, from a function that gives each.
template <class Sample>
Colour colour_from(int channels, Sample sample) {
    const float alpha = channels % 2 == 0 ? sample(channels - 1) : 1;
    if (channels >= 3) return {sample(0), sample(1), sample(2), alpha};
    const float grey = sample(0);
    return {grey, grey, grey, alpha};
}

float channel_of(const Colour& colour, int channel, int channels) {
    const auto [red, green, blue, alpha] = colour;
    if (channels > 1 || (red == green && green == blue)) return colour[channel];
    return 0.299F * red + 0.587F * green + 0.114F * blue;
}

float saturated(float level) { return level > 0 ? std::min(level, 1.0F) : 0; }

std::uint8_t to_byte(float level) { return static_cast<std::uint8_t>((level * 510.0 + 1) / 2); }

Picture picture_of(const TypeInfo& type, const void* array, int channels) {
    const NumbersToSave numbers(type, array);
    Picture picture(numbers.dimensions[0], numbers.dimensions[1], channels);
    std::uint8_t* out = picture.bytes.get();
    for (std::size_t first = 0; first < numbers.count; first += numbers.width) {
        const std::byte* pixel = numbers.at(first);
        const Colour colour = colour_from(numbers.width, [&](int channel) {
            if (numbers.scalar == Scalar::u8) return std::to_integer<int>(pixel[channel]) / 255.0F;
            return saturated(reinterpret_cast<const float*>(pixel)[channel]);
        });
        for (int channel = 0; channel < channels; ++channel)
            *out++ = to_byte(channel_of(colour, channel, channels));
    }
    return picture;
}

void copy_pixels(const Picture& picture, const NumbersToLoad& numbers) {
    const std::size_t step = picture.sample_bytes();
    const auto white = static_cast<float>(picture.white);
    const std::uint8_t* samples = picture.bytes.get();
    for (std::size_t first = 0; first < numbers.count; first += numbers.width) {
        const Colour colour = colour_from(picture.channels, [&](int channel) {
            const std::uint8_t* sample = samples + channel * step;
            return saturated((step == 1 ? sample[0] : sample[0] * 256 + sample[1]) / white);
        });
        samples += picture.channels * step;
        std::byte* pixel = numbers.at(first);
        for (int channel = 0; channel < numbers.width; ++channel) {
            const float level = channel_of(colour, channel, numbers.width);
            if (numbers.scalar == Scalar::u8)
                pixel[channel] = std::byte{to_byte(level)};
            else
                reinterpret_cast<float*>(pixel)[channel] = level;
        }
    }
}

/// By content, since pictures from the web often carry another format's extension.
Picture decode(std::string_view file) {
    if (file.starts_with("\x89PNG")) return decode_png(file);
    if (file.starts_with("\xFF\xD8")) return decode_jpeg(file);
    for (const char* magic : {"P2", "P3", "P5", "P6"})
        if (file.starts_with(magic)) return decode_netpbm(file);
    throw Problem{file.empty() ? "the file is empty" : "not a PNG, JPEG, PPM or PGM picture"};
}

} // namespace

Picture::Picture(std::int64_t rows, std::int64_t cols, int channels, unsigned white)
    : rows(static_cast<int>(rows)), cols(static_cast<int>(cols)), channels(channels), white(white) {
    check_size(rows, cols);
    bytes = std::make_unique_for_overwrite<std::uint8_t[]>(rows * row_bytes());
}

void Picture::check_size(std::int64_t rows, std::int64_t cols) {
    const std::string size =
        "a picture of " + counted(rows, "row") + " and " + counted(cols, "column");
    if (rows <= 0 || cols <= 0) throw Problem{size + " has no pixels"};
    if (rows > most_pixels / cols) throw Problem{size + " is past the limit of 2^30 pixels"};
    if (std::max(rows, cols) > longest_side)
        throw Problem{size + " is past the limit of 2^24 pixels a side"};
}

void read_picture(const TypeInfo& type, void* array, const std::string& path) {
    const Picture picture = decode(without_byte_order_mark(InputFile(path).read_rest()));
    Dimensions dimensions{std::uint64_t(picture.rows), std::uint64_t(picture.cols)};
    if (type.element->width > 1) dimensions.push_back(type.element->width);
    copy_pixels(picture, NumbersToLoad(type, array, dimensions));
}

void write_png(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_png(picture_of(type, array, type.element->width), out);
}

void write_jpeg(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_jpeg(picture_of(type, array, std::min(type.element->width, 3)), out);
}

void write_ppm(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_netpbm(picture_of(type, array, 3), out);
}

void write_pgm(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_netpbm(picture_of(type, array, 1), out);
}

} // namespace Bacon::inline BACON_ABI::detail
