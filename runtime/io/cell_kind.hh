// What a cell's text stands for, which tells a heading from a record that cannot be read.
#pragma once

#include <Bacon/detail/Version.hh>

#include <optional>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

enum class CellKind {
    empty,
    number,   ///< Also `1,5`, `1.5D+00` and `true`.
    missing,  ///< `NA`, `#DIV/0!`, `-`.
    garbled,  ///< Digits and no letters: `5%`, `$5`, `1 234`.
    quantity, ///< Digits and then letters: `5 kg`, but `2theta` too.
    date,
    word,
};

[[nodiscard]] CellKind kind_of(std::string_view cell);

/// `cell` with a point for its decimal comma, or an E for Fortran's D, if that makes it a number.
[[nodiscard]] std::optional<std::string> respelt_number(std::string_view cell);

/// `text` with an ASCII comma for each comma or semicolon of Chinese, Japanese or Arabic.
[[nodiscard]] std::string with_plain_commas(std::string_view text);

[[nodiscard]] bool is_digits(std::string_view text);

/// Whether `text` may be one number with `mark` between its thousands, as `-12 345 678.5` is.
[[nodiscard]] bool may_group_thousands(std::string_view text, char mark);

} // namespace Bacon::inline BACON_ABI::detail
