#include <Bacon/Error.hh>
#include <Bacon/Half.hh>
#include <Bacon/detail/Text.hh>

#include <charconv>
#include <cmath>
#include <iomanip>
#include <istream>
#include <limits>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t longest_word = 1100; // A double written out in full is shorter.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

template <class Scalar>
bool parse(std::string_view word, Scalar& value) {
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return end == word.end() && error == std::errc();
}

bool parse(std::string_view word, bool& value) {
    value = word == "1";
    return value || word == "0";
}

/// A number too small for a float, as a file of doubles may hold, rounds to zero.
bool parse(std::string_view word, float& value) {
    if (parse<float>(word, value)) return true;
    double wide = 0;
    if (!parse(word, wide) || std::abs(wide) > 1) return false;
    value = static_cast<float>(wide);
    return true;
}

bool parse(std::string_view word, Half& value) {
    double wide = 0;
    if (!parse(word, wide)) return false;
    value = wide;
    return std::isinf(value) == std::isinf(wide);
}

template <class Scalar>
std::string expected() {
    using Limits = std::numeric_limits<Scalar>;
    if constexpr (Limits::is_integer)
        return "a whole number from " + std::to_string(+Limits::min()) + " to " +
               std::to_string(+Limits::max());
    if constexpr (std::is_same_v<Scalar, Half>) return "a half";
    return sizeof(Scalar) == sizeof(float) ? "a float" : "a double";
}

/// The start of a word, with nothing in it that would upset a terminal.
std::string shown(std::string_view word) {
    std::string text(word.substr(0, 40));
    for (char& c : text)
        if (c < ' ' || c > '~') c = '?';
    return "'" + text + (text.size() < word.size() ? "...'" : "'");
}

} // namespace

template <class Scalar>
Scalar read_number(std::istream& in, const char* what, std::size_t index) {
    const auto place = [&] { return what + (' ' + std::to_string(index + 1)); };
    std::string text;
    in >> std::setw(longest_word) >> text;
    if (index == 0 && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.empty() && !(in >> std::setw(longest_word) >> text))
        throw Error(in.eof() ? "the text ends before " + place()
                             : "the stream cannot be read at " + place());
    std::string_view word = text;
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    Scalar value{};
    if (text.size() == longest_word || !parse(word, value))
        throw Error(place() + " is " + shown(text) + ", which is not " + expected<Scalar>());
    return value;
}

#define READS(Scalar) template Scalar read_number(std::istream&, const char*, std::size_t);
READS(bool)
READS(char)
READS(signed char)
READS(unsigned char)
READS(short)
READS(unsigned short)
READS(int)
READS(unsigned)
READS(long)
READS(unsigned long)
READS(long long)
READS(unsigned long long)
READS(Half)
READS(float)
READS(double)
#undef READS

} // namespace Bacon::inline BACON_ABI::detail
