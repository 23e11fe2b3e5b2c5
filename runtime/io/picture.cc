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

/// Red, green, blue and alpha. White is 1.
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

unsigned to_level(float share, unsigned white) {
    return static_cast<unsigned>((saturated(share) * (2.0 * white) + 1) / 2);
}

float level_in_array(Scalar scalar, const std::byte* pixel, int channel) {
    if (scalar == Scalar::u8) return reinterpret_cast<const std::uint8_t*>(pixel)[channel] / 255.0F;
    if (scalar == Scalar::u16)
        return reinterpret_cast<const std::uint16_t*>(pixel)[channel] / 65535.0F;
    return reinterpret_cast<const float*>(pixel)[channel];
}

void put_in_array(float level, Scalar scalar, std::byte* pixel, int channel) {
    if (scalar == Scalar::u8)
        reinterpret_cast<std::uint8_t*>(pixel)[channel] = to_level(level, 255);
    else if (scalar == Scalar::u16)
        reinterpret_cast<std::uint16_t*>(pixel)[channel] = to_level(level, 65535);
    else
        reinterpret_cast<float*>(pixel)[channel] = level;
}

float level_in_picture(const Picture& picture, const std::uint8_t* sample) {
    if (picture.holds_floats()) return *reinterpret_cast<const float*>(sample);
    const int level = picture.white > 255 ? sample[0] * 256 + sample[1] : sample[0];
    return saturated(level / static_cast<float>(picture.white));
}

void put_in_picture(float level, const Picture& picture, std::uint8_t* sample) {
    if (picture.holds_floats()) return void(*reinterpret_cast<float*>(sample) = level);
    const unsigned whole = to_level(level, picture.white);
    if (picture.white > 255) *sample++ = whole / 256;
    *sample = whole % 256;
}

Picture picture_of(const TypeInfo& type, const void* array, int channels, unsigned white) {
    const NumbersToSave numbers(type, array);
    Picture picture(numbers.dimensions[0], numbers.dimensions[1], channels, white);
    std::uint8_t* out = picture.bytes.get();
    for (std::size_t first = 0; first < numbers.count; first += numbers.width) {
        const Colour colour = colour_from(numbers.width, [&](int channel) {
            const float level = level_in_array(numbers.scalar, numbers.at(first), channel);
            return picture.holds_floats() ? level : saturated(level);
        });
        for (int channel = 0; channel < channels; ++channel, out += picture.sample_bytes())
            put_in_picture(channel_of(colour, channel, channels), picture, out);
    }
    return picture;
}

/// For formats that have a choice of 8 bits or 16.
unsigned white_of(const TypeInfo& type) {
    return type.element->scalar == Scalar::u16 ? 65535 : 255;
}

int without_alpha(const TypeInfo& type) { return std::min(type.element->width, 3); }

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

Picture decode_picture(std::string_view file) {
    file = without_byte_order_mark(file);
    if (file.starts_with("\x89PNG")) return decode_png(file);
    if (file.starts_with("\xFF\xD8")) return decode_jpeg(file);
    for (const char* magic : {"P2", "P3", "P5", "P6"})
        if (file.starts_with(magic)) return decode_netpbm(file);
    if (file.starts_with("PF") || file.starts_with("Pf")) return decode_pfm(file);
    if (file.starts_with("#?")) return decode_radiance(file);
    if (file.starts_with("v/1\x01")) return decode_exr(file);
    throw Problem{file.empty() ? "the file is empty"
                               : "not a PNG, JPEG, PPM, PGM, PFM, Radiance or OpenEXR picture"};
}

Picture load_picture(const std::string& path) {
    return decode_picture(InputFile(path).read_rest());
}

void store_pixels(const Picture& picture, const TypeInfo& type, void* array) {
    Dimensions dimensions{std::uint64_t(picture.rows), std::uint64_t(picture.cols)};
    if (type.element->width > 1) dimensions.push_back(type.element->width);
    const NumbersToLoad numbers(type, array, dimensions);
    const std::size_t step = picture.sample_bytes();
    const std::uint8_t* samples = picture.bytes.get();
    for (std::size_t first = 0; first < numbers.count; first += numbers.width) {
        const Colour colour = colour_from(picture.channels, [&](int channel) {
            return level_in_picture(picture, samples + channel * step);
        });
        samples += picture.channels * step;
        std::byte* pixel = numbers.at(first);
        for (int channel = 0; channel < numbers.width; ++channel)
            put_in_array(channel_of(colour, channel, numbers.width), numbers.scalar, pixel,
                         channel);
    }
}

void read_picture(const TypeInfo& type, void* array, const std::string& path) {
    store_pixels(load_picture(path), type, array);
}

void write_png(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_png(picture_of(type, array, type.element->width, white_of(type)), out);
}

void write_jpeg(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_jpeg(picture_of(type, array, without_alpha(type), 255), out);
}

void write_ppm(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_netpbm(picture_of(type, array, 3, white_of(type)), out);
}

void write_pgm(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_netpbm(picture_of(type, array, 1, white_of(type)), out);
}

void write_hdr(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_radiance(picture_of(type, array, 3, Picture::floats), out);
}

void write_exr(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_exr(picture_of(type, array, type.element->width, Picture::floats), out);
}

void write_pfm(const TypeInfo& type, const void* array, std::ostream& out) {
    encode_pfm(picture_of(type, array, without_alpha(type), Picture::floats), out);
}

} // namespace Bacon::inline BACON_ABI::detail
