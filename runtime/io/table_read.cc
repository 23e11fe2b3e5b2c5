// CSV, TSV, and .txt with no extents.
#include "io/cell_kind.hh"
#include "io/formats.hh"
#include "io/table_layout.hh"

#include <algorithm>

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
    const bool may_have_extents = rows.is_txt_file() && layout.separator != ';';
    std::int64_t first_line = 0;
    AnyNumber promised = 0;
    while (rows.next()) {
        if (may_have_extents && body.rows == 0) {
            first_line = rows.line();
            promised = size_as_extents(rows.cells(), type);
        }
        if (!rows.cells().empty())
            body.add_row(rows.cells(), rows.line());
        else if (body.columns == 1)
            throw Problem{"column 1: the cell is empty", rows.line()};
    }
    if (first_line > 1 && promised == body.numbers.size())
        throw Problem{"this may be the extents or a row; put extents on the first line, or name "
                      "the file .csv",
                      first_line};
    body.check_marks();
    body.numbers.move_to(NumbersToLoad(type, array, dimensions_of(body, type)));
}

} // namespace Bacon::inline BACON_ABI::detail
