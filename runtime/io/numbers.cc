#include "io/numbers.hh"

#include "io/problem.hh"

#include <Bacon/Half.hh>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {
namespace {

static_assert(std::numeric_limits<AnyNumber>::digits >= 64);

/// Calls `use` with a zero of the C++ type that `scalar` stands for.
template <class Use>
auto with_type(Scalar scalar, Use use) {
    switch (scalar) {
    case Scalar::boolean: return use(bool{});
    case Scalar::i8: return use(std::int8_t{});
    case Scalar::u8: return use(std::uint8_t{});
    case Scalar::i16: return use(std::int16_t{});
    case Scalar::u16: return use(std::uint16_t{});
    case Scalar::i32: return use(std::int32_t{});
    case Scalar::u32: return use(std::uint32_t{});
    case Scalar::i64: return use(std::int64_t{});
    case Scalar::u64: return use(std::uint64_t{});
    case Scalar::f16: return use(Half{});
    case Scalar::f32: return use(float{});
    case Scalar::f64: break;
    }
    return use(double{});
}

template <class T>
T read_unaligned(const void* bytes) {
    std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T> number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

template <class T>
bool can_hold(AnyNumber number) {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::is_integer)
        return number >= Limits::min() && number <= Limits::max() &&
               static_cast<AnyNumber>(static_cast<T>(number)) == number;
    else
        return !std::isinf(static_cast<T>(number)) || std::isinf(number);
}

Problem does_not_fit(std::string_view text, Scalar scalar) {
    return {excerpt(text) + " does not fit in type " + name_of(scalar)};
}

std::string_view without_plus(std::string_view text) {
    return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class Real>
bool read_real(std::string_view text, Real& number) {
    text = without_plus(text);
    const char* end = text.data() + text.size();
    const auto [stop, error] = fast_float::from_chars(text.data(), end, number);
    return error != std::errc::invalid_argument && stop == end;
}

template <class Real>
Real parse_real(std::string_view text, Scalar scalar) {
    Real number = 0;
    if (!read_real(text, number)) throw not_a_number(text);
    if (std::isinf(number) && text.find_first_of("0123456789") != std::string_view::npos)
        throw does_not_fit(text, scalar);
    return number;
}

Half parse_half(std::string_view text) {
    const auto number = parse_real<double>(text, Scalar::f16);
    if (!can_hold<Half>(number)) throw does_not_fit(text, Scalar::f16);
    return number;
}

template <class Integer>
Integer parse_integer(std::string_view text, Scalar scalar) {
    if constexpr (std::is_same_v<Integer, bool>) {
        if (text == "true" || text == "True" || text == "TRUE") return true;
        if (text == "false" || text == "False" || text == "FALSE") return false;
    } else {
        const std::string_view digits = without_plus(text);
        const char* end = digits.data() + digits.size();
        Integer number = 0;
        const auto [stop, error] = std::from_chars(digits.data(), end, number);
        if (error == std::errc() && stop == end) return number;
    }
    // 12.0 and 1e3 are whole numbers too, as long as a double cannot have rounded them.
    const auto real = parse_real<double>(text, scalar);
    if (!can_hold<Integer>(real) || std::abs(real) >= 0x1p53) throw does_not_fit(text, scalar);
    return static_cast<Integer>(real);
}

/// The fewest digits that come back as this half, as the float that they spell.
float shortest(Half number) {
    for (int digits = 1; digits < std::numeric_limits<Half>::max_digits10; ++digits) {
        char buffer[32];
        const char* end =
            std::to_chars(buffer, std::end(buffer), +number, std::chars_format::general, digits)
                .ptr;
        double spelt = 0;
        fast_float::from_chars(buffer, end, spelt);
        // Whole numbers keep all of their digits.
        if (Half(spelt) == number && std::abs(spelt - number) < 0.5)
            return static_cast<float>(spelt);
    }
    return number;
}

template <class T>
void append(std::string& text, T number, Digits digits) {
    char buffer[32];
    const auto format = [&](auto... how) {
        text.append(buffer, std::to_chars(buffer, std::end(buffer), +number, how...).ptr);
    };
    if constexpr (std::is_floating_point_v<T>)
        if (digits == Digits::six) return format(std::chars_format::general, 6);
    format();
}

void append(std::string& text, Half number, Digits digits) {
    append(text, shortest(number), digits);
}

[[noreturn]] void refuse(AnyNumber number, Scalar scalar) {
    std::string text;
    const auto rounded = static_cast<double>(number);
    if (rounded == number)
        append(text, rounded, Digits::exact);
    else
        append(text, number, Digits::exact);
    throw does_not_fit(text, scalar);
}

} // namespace

std::size_t bytes_of(Scalar scalar) {
    return with_type(scalar, [](auto zero) { return sizeof zero; });
}

std::size_t bytes_of(std::span<const int> extents, const TypeInfo& element) {
    return std::accumulate(extents.begin(), extents.end(), element.bytes, std::multiplies());
}

AnyNumber value_of(const TypeInfo::Enumerator& enumerator, const TypeInfo& type) {
    if (type.scalar == Scalar::u64) return static_cast<std::uint64_t>(enumerator.value);
    return enumerator.value;
}

bool is_number(std::string_view text) {
    double ignored = 0;
    return read_real(text, ignored);
}

Problem not_a_number(std::string_view text) {
    std::string cause = excerpt(text) + " is not a number";
    const auto is_mark = [](char c) { return c == ',' || c == '.'; };
    if (text.find_first_not_of("+-0123456789,.") == text.npos &&
        std::ranges::count_if(text, is_mark) > 1)
        cause += "; leave out any thousands separators";
    else if (std::ranges::any_of(text, [](unsigned char byte) { return byte > 127; }))
        cause += "; it has a character that is not ASCII";
    return {cause};
}

void parse_number(std::string_view text, Scalar scalar, void* into) {
    with_type(scalar, [&]<class T>(T number) {
        if constexpr (std::is_floating_point_v<T>)
            number = parse_real<T>(text, scalar);
        else if constexpr (std::is_same_v<T, Half>)
            number = parse_half(text);
        else
            number = parse_integer<T>(text, scalar);
        std::memcpy(into, &number, sizeof number);
    });
}

void append_number(std::string& text, Scalar scalar, const void* number, Digits digits) {
    with_type(scalar, [&]<class T>(T) { append(text, read_unaligned<T>(number), digits); });
}

void widen(Scalar scalar, const std::byte* from, std::span<AnyNumber> into) {
    with_type(scalar, [&]<class T>(T) {
        for (std::size_t i = 0; i < into.size(); ++i)
            into[i] = read_unaligned<T>(from + i * sizeof(T));
    });
}

void narrow(std::span<const AnyNumber> from, Scalar scalar, std::byte* into) {
    with_type(scalar, [&]<class T>(T number) {
        for (std::size_t i = 0; i < from.size(); ++i) {
            if (!can_hold<T>(from[i])) refuse(from[i], scalar);
            number = static_cast<T>(from[i]);
            std::memcpy(into + i * sizeof number, &number, sizeof number);
        }
    });
}

} // namespace Bacon::inline BACON_ABI::detail
