#include "io/cell_kind.hh"

#include "io/numbers.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Spellings = std::span<const std::string_view>;

constexpr std::string_view truths[] = {"true", "false", "True", "False", "TRUE", "FALSE"};

// clang-format off
/// In lower case.
constexpr std::string_view missing_values[] = {
    "na", "n/a", "n.a.", "n.a", "<na>", "na_real_", "na_integer_", "nat", "n.d.", "n/d", "k.a.",
    "null", "(null)", "[null]", "<null>", "\\n", "none", "nil", "nothing", "missing", "undefined",
    "unknown", "(blank)", "(empty)", "no data", "nodata", "not available", "indeterminate",
    "#na", "#nv", "#error", "#getting_data",
    "-", "--", "---", "–", "—", "−", "…", "∞", "-∞"};

/// What may stand before a number's first digit.
constexpr std::string_view number_prefixes[] = {
    "+", "-", ".", ",", "(", "[", "{", "<", ">", "=", "~", "'", "\"", " ", "−", "–", "±", "≈", "≤",
    "≥", "“", "‘", "\u00A0", "\u202F", "\u200B", "\uFEFF", "$", "€", "£", "¥", "₹", "₩", "₽", "R$",
    "US$", "USD", "EUR", "GBP", "CHF", "about ", "approx. ", "ca. "};

/// These make a name of the number before them.
constexpr std::string_view ordinal_endings[] = {"st", "nd", "rd", "th", "年", "月", "日", "년", "월"};

/// As `shape_of` gives them. A time may follow the first sort.
constexpr std::string_view day_shapes[] = {
    "Y-d-d", "Y/d/d", "Y.d.d", "Y. d. d", "d-d-Y", "d/d/Y", "d.d.Y", "d. d. Y", "d-d-d", "d/d/d",
    "d.d.d", "d-a-Y", "d a Y", "d-a-d", "Y-a-d", "daY", "Yadad"};
constexpr std::string_view period_shapes[] = {
    "Y-d", "Y/d", "d/Y", "Y-Y", "Y/Y", "Y-ad", "Yad", "Yada", "Y a", "Y ad"};
// clang-format on

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Any script's, so every byte past ASCII counts.
bool is_letter(unsigned char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c > 127; }

bool is_among(Spellings spellings, std::string_view text) {
    return std::ranges::find(spellings, text) != spellings.end();
}

/// Full-width, Arabic or Persian. Each script's ten digits differ only in their last byte.
bool starts_with_other_digit(std::string_view text) {
    const auto is_of_script = [&](std::string_view zero) {
        const std::size_t last = zero.size() - 1;
        return text.size() > last && text.starts_with(zero.substr(0, last)) &&
               static_cast<unsigned char>(text[last] - zero[last]) < 10;
    };
    return is_of_script("\uFF10") || is_of_script("\u0660") || is_of_script("\u06F0");
}

bool is_missing(std::string_view cell) {
    if (cell == "Na") return false; // Sodium.
    std::string lower(cell);
    for (char& c : lower)
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    // Spreadsheets' errors have this form in every language, and LibreOffice has `Err:502`.
    const bool is_error = (cell.starts_with('#') && cell.find_first_of("!?/") != cell.npos) ||
                          lower.starts_with("err:");
    // Fortran and spreadsheets fill a field that is too narrow with * or #.
    const bool is_filler = cell != "#" && cell.find_first_not_of("*#?.") == cell.npos;
    return is_error || is_filler || is_among(missing_values, lower);
}

/// With `d` for one or two digits, `Y` for a year, `n` for other digits, and `a` for letters.
std::string shape_of(std::string_view text) {
    std::string shape;
    while (!text.empty()) {
        const std::size_t digits = std::ranges::find_if_not(text, is_digit) - text.begin();
        const std::size_t letters = std::ranges::find_if_not(text, is_letter) - text.begin();
        const bool is_year = digits == 4 && (text.starts_with("19") || text.starts_with("20"));
        shape += letters > 0   ? 'a'
                 : digits == 0 ? text.front()
                 : is_year     ? 'Y'
                 : digits <= 2 ? 'd'
                               : 'n';
        text.remove_prefix(std::max({digits, letters, std::size_t{1}}));
    }
    return shape;
}

bool is_date(std::string_view cell) {
    const std::string shape = shape_of(cell);
    const bool is_year_or_unit =
        shape == "Y a" && cell.size() <= std::string_view("2000 rpm").size();
    return std::ranges::any_of(day_shapes, [&](auto day) { return shape.starts_with(day); }) ||
           (is_among(period_shapes, shape) && !is_year_or_unit);
}

std::string_view without_number_prefixes(std::string_view cell) {
    for (;;) {
        const auto prefix = std::ranges::find_if(
            number_prefixes, [&](std::string_view known) { return cell.starts_with(known); });
        if (prefix == std::end(number_prefixes)) return cell;
        cell.remove_prefix(prefix->size());
    }
}

} // namespace

CellKind kind_of(std::string_view cell) {
    if (cell.empty()) return CellKind::empty;
    if (is_number(cell) || respelt_number(cell) || is_among(truths, cell)) return CellKind::number;
    if (is_missing(cell)) return CellKind::missing;
    if (is_date(cell)) return CellKind::date;

    const std::string_view bare = without_number_prefixes(cell);
    const auto is_ending = [&](std::string_view ending) { return bare.ends_with(ending); };
    if (starts_with_other_digit(bare) && std::ranges::none_of(ordinal_endings, is_ending))
        return CellKind::quantity;
    if (bare.empty() || !is_digit(bare.front())) return CellKind::word;
    const std::string plain = with_plain_commas(bare);
    const std::string_view unit(std::ranges::find_if(plain, is_letter), plain.end());
    if (unit.empty()) return CellKind::garbled;
    const bool is_phrase = shape_of(unit).find("a a") != std::string::npos;
    return is_phrase || is_among(ordinal_endings, unit) ? CellKind::word : CellKind::quantity;
}

std::optional<std::string> respelt_number(std::string_view cell) {
    const auto mark =
        std::ranges::find_if(cell, [](char c) { return c == ',' || c == 'D' || c == 'd'; });
    if (cell.end() - mark < 2) return std::nullopt;
    std::string number(cell);
    number[mark - cell.begin()] = *mark == ',' ? '.' : 'e';
    return is_number(number) ? std::optional(number) : std::nullopt;
}

std::string with_plain_commas(std::string_view text) {
    std::string plain;
    for (const char byte : text) {
        plain += byte;
        for (const std::string_view mark : {"，", "、", "､", "；", "\u060C", "\u061B"})
            if (plain.ends_with(mark)) plain.replace(plain.size() - mark.size(), mark.size(), ",");
    }
    return plain;
}

bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool may_group_thousands(std::string_view text, char mark) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    const std::size_t first = text.find(mark);
    if (first > 3 || !is_digits(text.substr(0, first)) || text.front() == '0') return false;
    for (text.remove_prefix(first); text.starts_with(mark); text.remove_prefix(4))
        if (text.size() < 4 || !is_digits(text.substr(1, 3))) return false;
    return text.empty() || ((text[0] == '.' || text[0] == ',') && is_digits(text.substr(1)));
}

} // namespace Bacon::inline BACON_ABI::detail
