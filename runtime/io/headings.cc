#include "io/headings.hh"

#include "io/cell_kind.hh"
#include "io/numbers.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

bool has(const Heading& row, CellKind kind) {
    return std::ranges::any_of(row.cells, [&](const auto& cell) { return kind_of(cell) == kind; });
}

/// Whether the row could not be a record of a table that is `width` cells wide.
bool is_names(const Heading& row, std::size_t width) {
    if (has(row, CellKind::number)) return false;
    const bool is_short_title = row.padded_width < width && has(row, CellKind::quantity);
    return is_short_title || has(row, CellKind::word) || has(row, CellKind::date);
}

Problem not_a_record(const Heading& row, const std::string& remark) {
    const auto culprit = std::ranges::find_if(row.cells, [](const std::string& cell) {
        return !cell.empty() && kind_of(cell) != CellKind::number;
    });
    if (culprit == row.cells.end()) return {"column 1: the cell is empty", row.line};
    const std::string column = "column " + std::to_string(culprit - row.cells.begin() + 1) + ": ";
    return {column + not_a_number(*culprit).cause + remark, row.line};
}

/// `Exported,2024` is a title if a header follows, and otherwise a broken row.
void check_last_is_names(const std::vector<Heading>& rows, std::size_t width) {
    auto suspect = rows.end();
    while (suspect != rows.begin() && !is_names(suspect[-1], width)) --suspect;
    if (suspect == rows.end()) return;
    const bool may_be_names = has(*suspect, CellKind::quantity) && !has(*suspect, CellKind::number);
    throw not_a_record(*suspect, may_be_names ? "; to skip a heading, put '# ' before it" : "");
}

/// `row` as the numbers are split, unless only its own separator gives it `width` cells or several.
Heading as_heading(const RawRow& row, char separator, std::size_t width) {
    Heading alike(row, separator), own(row, row.separator);
    // Spaces also stand between the words of a title.
    const bool is_title = separator == ' ' && alike.cells.size() != width;
    const bool is_unsplit = alike.padded_width == 1 && own.padded_width > 1;
    return is_title || is_unsplit ? own : alike;
}

} // namespace

Heading::Heading(const RawRow& row, char separator) : line(row.line) {
    CellSplitter splitter;
    if (splitter.add_line(row.text, separator))
        cells.assign(splitter.cells().begin(), splitter.cells().end());
    else
        cells = {row.text};
    padded_width = std::max(splitter.padded_width(), cells.size());
}

void check_headings(const std::vector<RawRow>& headings, const RawRow& first, char separator,
                    std::size_t width) {
    std::vector<Heading> rows;
    for (const RawRow& row : headings) {
        Heading heading = as_heading(row, separator, width);
        if (!heading.cells.empty() || width == 1) rows.push_back(std::move(heading));
    }
    check_last_is_names(rows, width);
    if (rows.empty()) return;

    const Heading& header = rows.back();
    const Heading& above = rows.end()[rows.size() > 1 ? -2 : -1];
    const std::size_t names = header.cells.size();
    const Heading record(first, separator);
    // What stands apart is a title, unless the row has an empty cell for each name too many.
    if (header.line + 1 < first.line && (names <= width || names != record.padded_width)) return;
    if (names > 1 && names != width && above.cells.size() != width) {
        if (width < names && names <= record.padded_width)
            throw first_empty_cell(record.cells, first.line);
        throw Problem{"has " + counted(width, "column") + ", but the header above has " +
                          std::to_string(names),
                      first.line};
    }
    const bool is_title = width == 1 && has(above, CellKind::date) && has(header, CellKind::word);
    // A title's words may happen to be as many as the columns.
    if (above.line + 1 == header.line && above.cells.size() == width && names == width &&
        !is_title && separator != ' ')
        throw not_a_record(header, ", and the table has a header already");
}

void blame_first_record(const std::vector<RawRow>& headings) {
    std::vector<Heading> rows;
    rows.reserve(headings.size());
    for (const RawRow& row : headings) rows.emplace_back(row, row.separator);
    check_last_is_names(rows, 0);
}

} // namespace Bacon::inline BACON_ABI::detail
