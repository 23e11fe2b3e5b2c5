#pragma once

#include <Bacon/detail/Version.hh>

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// Splits a table's lines into cells, without their quotes and surrounding spaces.
class CellSplitter {
  public:
    CellSplitter();
    ~CellSplitter();
    CellSplitter(const CellSplitter&) = delete;
    CellSplitter& operator=(const CellSplitter&) = delete;

    /// False if the row goes on in the next line, inside quotes.
    [[nodiscard]] bool add_line(std::string_view line, char separator);
    /// Those of the finished row, up to its last that is not empty.
    [[nodiscard]] const std::vector<std::string_view>& cells() const { return row; }
    [[nodiscard]] bool is_inside_quotes() const { return !finished; }

  private:
    void split_plain(std::string_view line, char separator);
    void split_quoted(std::string_view line, char separator);
    void feed(std::string_view bytes);

    csv_parser parser{};
    std::string text; ///< The row's cells, end to end.
    std::vector<std::size_t> ends;
    std::vector<std::string_view> row;
    bool finished = true;
};

} // namespace Bacon::inline BACON_ABI::detail
