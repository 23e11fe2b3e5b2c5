#pragma once

#include "io/cells.hh"
#include "io/number_array.hh"

namespace Bacon::inline BACON_ABI::detail {

/// What a table's first column holds.
enum class FirstColumn {
    data,
    row_numbers, ///< Skipped, once seen to count from 0.
    row_names,   ///< Skipped, once seen not to be numbers.
    any_labels,  ///< Skipped.
};

/// A table's records, in which every cell counts.
class TableBody {
  public:
    TableBody(Scalar scalar, char separator, FirstColumn first_column)
        : numbers(scalar), separator(separator), first_column(first_column) {}

    /// `padded_width` counts the empty cells after `cells` too.
    void add_row(const Cells& cells, std::size_t padded_width, std::int64_t line);
    /// Throws a `Problem` if a comma or a point may have marked thousands.
    void check_marks() const;

    NumberList numbers;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0; ///< Without the labels.

  private:
    struct Example {
        std::int64_t line = 0;
        std::string cell;
    };

    [[nodiscard]] Problem wrong_width(const Cells& cells, std::size_t padded_width,
                                      std::int64_t line) const;
    void check_label(std::string_view label) const;
    void add_cell(std::string_view cell, std::int64_t line);

    char separator;
    FirstColumn first_column;
    std::int64_t first_line = 0;
    std::vector<std::string> first_row;
    std::size_t first_padded_width = 0;
    Example comma, point;
    bool commas_are_decimal = false;
    bool points_are_decimal = false;
};

} // namespace Bacon::inline BACON_ABI::detail
