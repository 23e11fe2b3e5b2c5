// CSV, TSV, and .txt with no extents.
#include "io/cell_kind.hh"
#include "io/formats.hh"
#include "io/table_layout.hh"

#include <algorithm>
#include <unordered_set>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Dimensions dimensions_of(const TableBody& body, const TypeInfo& type) {
    const std::uint64_t width = type.element->width;
    if (width > 1 && type.rank == 1 && body.rows == 0) return {0, width};
    if (width > 1 && type.rank == 2 && body.columns % width == 0)
        return {body.rows, body.columns / width, width};
    return {body.rows, body.columns};
}

/// How many numbers a `.txt` file would hold, were this row its extents. Zero if it cannot be.
AnyNumber size_as_extents(const Cells& cells, const TypeInfo& type) {
    if (std::ssize(cells) != type.rank || !std::ranges::all_of(cells, is_digits)) return 0;
    AnyNumber count = type.element->width;
    for (const std::string_view cell : cells) {
        double extent = 0;
        parse_number(cell, Scalar::f64, &extent);
        count *= extent;
    }
    return type.rank + count;
}

} // namespace

void read_table(const TypeInfo& type, void* array, const std::string& path) {
    TableRows rows(path);
    const TableLayout layout = skip_headings(rows, type);
    TableBody body(type.element->scalar, layout.separator, layout.first_column);
    const bool may_have_extents =
        rows.is_txt_file() && layout.separator != ';' && layout.first_column == FirstColumn::data;
    bool may_have_row_names = layout.may_have_row_names;
    std::unordered_set<std::string> row_names;
    std::int64_t first_line = 0;
    AnyNumber promised = 0;
    while (rows.next()) {
        const Cells& cells = rows.cells();
        if (cells.empty() && body.columns == 1) throw first_empty_cell(cells, rows.line());
        if (cells.empty()) continue;
        if (body.rows == 0) {
            first_line = rows.line();
            promised = size_as_extents(cells, type);
        }
        if (may_have_row_names)
            may_have_row_names = is_digits(cells[0]) && row_names.emplace(cells[0]).second;
        body.add_row(cells, rows.padded_width(), rows.line());
    }
    if (may_have_extents && first_line > 1 && promised == body.numbers.size())
        throw Problem{"this may be the extents or a row; put extents on the first line, or name "
                      "the file .csv",
                      first_line};
    if (may_have_row_names)
        throw Problem{"column 1 may be row names under a header, or data under a title; from R, "
                      "save with row.names=FALSE, or put '# ' before a title",
                      first_line};
    body.check_marks();
    body.numbers.move_to(NumbersToLoad(type, array, dimensions_of(body, type)));
}

} // namespace Bacon::inline BACON_ABI::detail
