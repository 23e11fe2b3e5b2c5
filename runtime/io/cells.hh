#pragma once

#include "io/problem.hh"

#include <csv.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

using Cells = std::vector<std::string_view>;

/// A number can hold a comma but no semicolon or tab, so those two say more, outside quotes.
[[nodiscard]] char separator_of(std::string_view line, char otherwise);

/// Takes the first word off `text`, with its quotes, inside which it may hold blanks.
[[nodiscard]] std::string_view take_quoted_word(std::string_view& text);

[[nodiscard]] inline bool is_quoted(std::string_view word) {
    return word.size() > 1 && word.starts_with('"') && word.ends_with('"');
}

/// Blames the first of `cells` that is empty, or else the one after them.
template <class Row>
[[nodiscard]] Problem first_empty_cell(const Row& cells, std::int64_t line) {
    const auto column = std::ranges::find(cells, "") - cells.begin() + 1;
    return {"column " + std::to_string(column) + ": the cell is empty", line};
}

/// Splits a table's lines into cells, without their quotes and surrounding spaces.
class CellSplitter {
  public:
    CellSplitter();
    ~CellSplitter();
    CellSplitter(const CellSplitter&) = delete;
    CellSplitter& operator=(const CellSplitter&) = delete;

    /// False if the row goes on in the next line, inside quotes. A space separates as any blanks.
    [[nodiscard]] bool add_line(std::string_view line, char separator);
    /// Those of the finished row, up to its last that is not empty.
    [[nodiscard]] const Cells& cells() const { return row; }
    /// Counts the empty cells at the end too.
    [[nodiscard]] std::size_t padded_width() const { return padded_size; }
    [[nodiscard]] bool is_inside_quotes() const { return !finished; }

  private:
    void split_plain(std::string_view line, char separator);
    void split_words(std::string_view line);
    void split_quoted(std::string_view line, char separator);
    void feed(std::string_view bytes);

    csv_parser parser{};
    std::string text; ///< The row's cells, end to end.
    std::vector<std::size_t> ends;
    Cells row;
    std::size_t padded_size = 0;
    bool finished = true;
};

} // namespace Bacon::inline BACON_ABI::detail
