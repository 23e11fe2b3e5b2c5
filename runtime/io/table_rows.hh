#pragma once

#include "io/cells.hh"
#include "io/lines.hh"

#include <deque>

namespace Bacon::inline BACON_ABI::detail {

/// A row before it is split, for when its separator is not yet known.
struct RawRow {
    std::int64_t line;
    std::string text;
    char separator; ///< The one that the row itself suggests.
};

/// A table's rows, without comments, blank lines and rows of bare separators.
class TableRows {
  public:
    explicit TableRows(const std::string& path);

    /// Moves to the next row. Until `use_separator`, each row is split by the one it suggests.
    [[nodiscard]] bool next();
    /// Empty for a row of just `""`, which is how Python writes one missing value.
    [[nodiscard]] const Cells& cells() const { return splitter.cells(); }
    [[nodiscard]] std::size_t padded_width() const { return splitter.padded_width(); }
    [[nodiscard]] std::int64_t line() const { return row.line; }
    /// Only until `use_separator`.
    [[nodiscard]] const RawRow& raw() const { return row; }
    [[nodiscard]] bool is_txt_file() const { return extension == ".txt"; }

    /// Has `next` go through `rows` again, before the rest of the file.
    void put_back(std::deque<RawRow> rows);
    void use_separator(char chosen) { separator = chosen; }

  private:
    bool read_row();
    [[nodiscard]] char suggested_by(std::string_view line) const;

    Lines lines;
    std::string extension;
    std::optional<char> separator;
    CellSplitter splitter;
    RawRow row{};
    std::deque<RawRow> again;
};

} // namespace Bacon::inline BACON_ABI::detail
