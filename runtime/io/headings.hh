// The rows above a table's numbers.
#pragma once

#include "io/table_rows.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Such a row, split by some separator.
struct Heading {
    Heading(const RawRow& row, char separator);

    std::int64_t line;
    std::vector<std::string> cells;
    std::size_t padded_width;
};

/// Throws a `Problem` if one of `headings` is rather a record that cannot be read, or if they do
/// not suit `first`, the first row of numbers. That has `width` cells between `separator`s.
void check_headings(const std::vector<RawRow>& headings, const RawRow& first, char separator,
                    std::size_t width);

/// For a table with no numbers: throws a `Problem` for what looks like its first record.
void blame_first_record(const std::vector<RawRow>& headings);

} // namespace Bacon::inline BACON_ABI::detail
