#include "io/table_body.hh"

#include "io/cell_kind.hh"
#include "io/problem.hh"

namespace Bacon::inline BACON_ABI::detail {

void TableBody::add_row(const Cells& cells, std::size_t padded_width, std::int64_t line) {
    const std::size_t labels = first_column != FirstColumn::data;
    if (rows == 0) {
        columns = cells.size() - labels;
        first_line = line;
        first_row.assign(cells.begin(), cells.end());
        first_padded_width = padded_width;
    }
    if (cells.size() != first_row.size()) throw wrong_width(cells, padded_width, line);
    std::size_t column = 0;
    try {
        if (labels > 0) check_label(cells[column]);
        for (column = labels; column < cells.size(); ++column) add_cell(cells[column], line);
    } catch (const Problem& problem) {
        throw Problem{"column " + std::to_string(column + 1) + ": " + problem.cause, line};
    }
    ++rows;
}

Problem TableBody::wrong_width(const Cells& cells, std::size_t padded_width,
                               std::int64_t line) const {
    if (cells.size() < first_row.size() && first_row.size() <= padded_width)
        return first_empty_cell(cells, line);
    if (first_row.size() < cells.size() && cells.size() <= first_padded_width)
        return first_empty_cell(first_row, first_line);
    return {"has " + counted(cells.size(), "column") + ", but line " + std::to_string(first_line) +
                " has " + std::to_string(first_row.size()),
            line};
}

void TableBody::check_label(std::string_view label) const {
    if (first_column == FirstColumn::row_numbers && label != std::to_string(rows))
        throw Problem{
            excerpt(label) + " is not the row's number, so the first row may be a " +
            "record with an empty cell; from pandas, save with index=False, header=False"};
    if (first_column == FirstColumn::row_names && kind_of(label) == CellKind::number)
        throw Problem{excerpt(label) + " is a number, but line " + std::to_string(first_line) +
                      " has a word there"};
}

void TableBody::add_cell(std::string_view cell, std::int64_t line) {
    if (cell.empty()) throw Problem{"the cell is empty"};
    const auto respelt = respelt_number(cell);
    numbers.parse_and_add(respelt ? *respelt : cell);
    if (respelt && cell.find(',') != cell.npos) {
        if (!comma.line) comma = {line, std::string(cell)};
        commas_are_decimal |= separator == ';' || !may_group_thousands(cell, ',');
    } else if (!points_are_decimal && cell.find('.') != cell.npos) {
        if (!point.line) point = {line, std::string(cell)};
        // Semicolons come from the countries that write a thousand as 1.000.
        points_are_decimal = separator != ';' || !may_group_thousands(cell, '.');
    }
}

void TableBody::check_marks() const {
    if (comma.line && point.line)
        throw Problem{excerpt(comma.cell) + " has a comma but " + excerpt(point.cell) +
                          " on line " + std::to_string(point.line) +
                          " has a point; save the numbers without thousands separators",
                      comma.line};
    if (comma.line && !commas_are_decimal)
        throw Problem{"the comma in " + excerpt(comma.cell) +
                          " may mark decimals or thousands; use a decimal point, or no mark",
                      comma.line};
    if (point.line && !points_are_decimal)
        throw Problem{
            "the point in " + excerpt(point.cell) +
                " may mark decimals or thousands; put commas between the cells, or use no mark",
            point.line};
}

} // namespace Bacon::inline BACON_ABI::detail
