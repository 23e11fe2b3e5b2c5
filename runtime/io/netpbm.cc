// PPM and PGM, in binary (P6, P5) or as text (P3, P2), and PFM (PF, Pf).
#include "io/byte_order.hh"
#include "io/lines.hh"
#include "io/numbers.hh"
#include "io/picture.hh"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Problem cut_short() { return {"the file is cut short"}; }

void skip_comment(std::string_view& rest) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_of("\r\n")));
}

/// The next number, past any comments.
unsigned take_number(std::string_view& rest, unsigned most, const char* role) {
    std::string_view word = take_word(rest);
    for (; word.starts_with('#'); word = take_word(rest)) skip_comment(rest);
    if (word.empty()) throw cut_short();
    if (const std::size_t comment = word.find('#'); comment != word.npos) {
        word = word.substr(0, comment);
        skip_comment(rest);
    }
    std::uint32_t number = 0;
    parse_number(word, Scalar::u32, &number);
    if (number > most)
        throw Problem{std::string(role) + " of " + std::to_string(number) + " is more than " +
                      std::to_string(most)};
    return number;
}

Picture take_header(std::string_view& rest, int channels) {
    const unsigned cols = take_number(rest, INT32_MAX, "a width");
    const unsigned rows = take_number(rest, INT32_MAX, "a height");
    const unsigned white = take_number(rest, UINT16_MAX, "a white level");
    if (white == 0) throw Problem{"the white level is 0"};
    return {rows, cols, channels, white};
}

void take_text_samples(std::string_view& rest, const Picture& picture) {
    for (std::uint8_t* out = picture.row(0); out != picture.row(picture.rows);) {
        const unsigned sample = take_number(rest, picture.white, "a sample");
        if (picture.sample_bytes() == 2) *out++ = sample / 256;
        *out++ = sample % 256;
    }
    if (const std::string_view more = take_word(rest); is_number(more))
        throw Problem{"has more samples than its header says"};
}

const char* binary_samples(std::string_view rest, const Picture& picture) {
    const std::size_t bytes = picture.rows * picture.row_bytes();
    // One blank ends the header, unless Windows made two of it.
    const std::size_t gap = rest.starts_with("\r\n") && rest.size() == bytes + 2 ? 2 : 1;
    if (rest.size() < gap + bytes) throw cut_short();
    return rest.data() + gap;
}

} // namespace

Picture decode_netpbm(std::string_view file) {
    const char kind = file[1];
    const bool is_text = kind == '2' || kind == '3';
    std::string_view rest = file.substr(2);
    try {
        Picture picture = take_header(rest, kind == '3' || kind == '6' ? 3 : 1);
        if (is_text)
            take_text_samples(rest, picture);
        else
            std::memcpy(picture.row(0), binary_samples(rest, picture),
                        picture.rows * picture.row_bytes());
        return picture;
    } catch (Problem& problem) {
        if (is_text) problem.line = line_at(file, file.size() - rest.size());
        throw;
    }
}

void encode_netpbm(const Picture& picture, std::ostream& out) {
    out << (picture.channels == 3 ? "P6\n" : "P5\n") << std::to_string(picture.cols) << ' '
        << std::to_string(picture.rows) << '\n'
        << std::to_string(picture.white) << '\n';
    out.write(reinterpret_cast<const char*>(picture.row(0)),
              static_cast<std::streamsize>(picture.rows * picture.row_bytes()));
}

Picture decode_pfm(std::string_view file) {
    std::string_view rest = file.substr(2);
    const unsigned cols = take_number(rest, INT32_MAX, "a width");
    const unsigned rows = take_number(rest, INT32_MAX, "a height");
    // Its sign is the byte order. Programs disagree about its size, and nearly all write 1.
    float scale = 0;
    parse_number(take_word(rest), Scalar::f32, &scale);
    if (!std::isnormal(scale)) throw Problem{"the scale gives no byte order"};

    Picture picture(rows, cols, file[1] == 'F' ? 3 : 1, Picture::floats);
    const char* next = binary_samples(rest, picture);
    for (int row = picture.rows - 1; row >= 0; --row) {
        auto* samples = reinterpret_cast<float*>(picture.row(row));
        for (int i = 0; i < picture.cols * picture.channels; ++i, next += sizeof(float))
            samples[i] = number_at<float>(next, scale < 0 ? std::endian::little : std::endian::big);
    }
    return picture;
}

void encode_pfm(const Picture& picture, std::ostream& out) {
    out << (picture.channels == 3 ? "PF\n" : "Pf\n") << std::to_string(picture.cols) << ' '
        << std::to_string(picture.rows)
        << (std::endian::native == std::endian::little ? "\n-1.0\n" : "\n1.0\n");
    for (int row = picture.rows - 1; row >= 0; --row)
        out.write(reinterpret_cast<const char*>(picture.row(row)),
                  static_cast<std::streamsize>(picture.row_bytes()));
}

} // namespace Bacon::inline BACON_ABI::detail
