// CSV and TSV. Rows of words above the numbers are headings; from then on, every cell counts.
#include "io/cells.hh"
#include "io/formats.hh"
#include "io/lines.hh"
#include "io/number_array.hh"

#include <algorithm>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Cells = std::vector<std::string_view>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool has_letters(std::string_view text) {
    const auto is_letter = [](unsigned char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; };
    return std::any_of(text.begin(), text.end(), is_letter);
}

/// Whether the one mark in a number could be there for its thousands, as in 1,234 or 1.234.
bool may_group_thousands(std::string_view number) {
    if (number.front() == '-' || number.front() == '+') number.remove_prefix(1);
    const std::size_t mark = number.find_first_of(",.");
    return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number.front() != '0' &&
           !has_letters(number);
}

/// `cell` with a point for its decimal comma, if that makes it a number.
std::optional<std::string> with_decimal_point(std::string_view cell) {
    const std::size_t comma = cell.find(',');
    if (comma == cell.npos || comma + 1 == cell.size()) return std::nullopt;
    std::string number(cell);
    number[comma] = '.';
    return is_number(number) ? std::optional(number) : std::nullopt;
}

class TableReader {
  public:
    TableReader(const std::string& path, Scalar scalar)
        : numbers(scalar), is_tsv(extension_of(path) == ".tsv"), lines(path) {
        if (lines.is_empty_file()) throw Problem{"the file is empty"};
        lines.blaming([&] {
            while (const auto line = lines.next()) read_line(*line);
        });
        if (splitter.is_inside_quotes()) throw Problem{"a quote is never closed", row_line};
        if (suspect) throw Problem(*suspect);
        if (rows == 0 && !headings.empty()) throw Problem{"holds no row of numbers"};
        check_decimal_marks();
    }

    NumberList numbers;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;

  private:
    struct Heading {
        std::int64_t line;
        std::size_t columns;
        std::string first_cell;
    };
    struct Example {
        std::int64_t line = 0;
        std::string cell;
    };

    void read_line(std::string_view line) {
        if (!splitter.is_inside_quotes()) {
            if (line.starts_with("# ")) return;
            row_line = lines.number();
            if (rows == 0) separator = separator_of(line);
        }
        if (!splitter.add_line(line, separator) || splitter.cells().empty()) return;
        if (rows > 0 || starts_numbers(splitter.cells())) add_row(splitter.cells());
    }

    /// A number can hold a comma but no semicolon or tab, so those two say more.
    [[nodiscard]] char separator_of(std::string_view line) const {
        if (line.find(';') != line.npos) return ';';
        const std::size_t tab = line.find('\t');
        const bool pads_commas = line.find(",\t") != line.npos;
        return (tab != line.npos && !pads_commas) || is_tsv ? '\t' : ',';
    }

    /// True too of `1 234` and `5%`, which must be refused rather than skipped.
    [[nodiscard]] static bool looks_like_data(std::string_view cell) {
        if (is_number(cell) || with_decimal_point(cell)) return true;
        const std::string_view truths[] = {"true", "false", "True", "False", "TRUE", "FALSE"};
        if (std::count(std::begin(truths), std::end(truths), cell)) return true;
        return !has_letters(cell) && std::any_of(cell.begin(), cell.end(), is_digit);
    }

    bool starts_numbers(const Cells& cells) {
        const auto first =
            *std::find_if(cells.begin(), cells.end(), [](auto cell) { return !cell.empty(); });
        if (looks_like_data(first)) {
            if (suspect) throw Problem(*suspect);
            check_headings(cells.size());
            return true;
        }
        // `Exported,2024` is a title if a header follows, and otherwise a broken row.
        if (std::none_of(cells.begin(), cells.end(), looks_like_data))
            suspect.reset();
        else if (!suspect)
            suspect = Problem{excerpt(first) + " is not a number", row_line};
        headings.push_back({row_line, cells.size(), std::string(first)});
        if (headings.size() > 2) headings.erase(headings.begin());
        return false;
    }

    void check_headings(std::size_t width) const {
        if (headings.empty() || headings.back().line + 1 < row_line) return;
        const Heading& header = headings.back();
        const Heading& above = headings.front();
        if (header.columns > 1 && header.columns != width && above.columns != width)
            throw Problem{"has " + counted(width, "column") + ", but the header above has " +
                          std::to_string(header.columns)};
        if (above.line + 1 == header.line && above.columns == width && header.columns == width)
            throw Problem{excerpt(header.first_cell) +
                              " is not a number, and the table has a header already",
                          header.line};
    }

    void add_row(const Cells& cells) {
        if (rows++ == 0) {
            columns = cells.size();
            first_row_line = row_line;
        }
        if (cells.size() != columns)
            throw Problem{"has " + counted(cells.size(), "column") + ", but line " +
                          std::to_string(first_row_line) + " has " + std::to_string(columns)};
        std::size_t column = 0;
        try {
            for (; column < columns; ++column) add_cell(cells[column]);
        } catch (const Problem& problem) {
            throw Problem{"column " + std::to_string(column + 1) + ": " + problem.cause};
        }
    }

    void add_cell(std::string_view cell) {
        if (cell.empty()) throw Problem{"the cell is empty"};
        if (const auto number = with_decimal_point(cell)) {
            if (!comma.line) comma = {row_line, std::string(cell)};
            commas_are_decimal |= separator == ';' || !may_group_thousands(cell);
            return numbers.parse_and_add(*number);
        }
        numbers.parse_and_add(cell);
        if (points_are_decimal || cell.find('.') == cell.npos) return;
        if (!point.line) point = {row_line, std::string(cell)};
        // Semicolons come from the countries that write a thousand as 1.000.
        points_are_decimal = separator != ';' || !may_group_thousands(cell);
    }

    void check_decimal_marks() const {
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

    bool is_tsv;
    Lines lines;
    CellSplitter splitter;
    char separator = ',';
    std::int64_t row_line = 0;
    std::int64_t first_row_line = 0;
    std::vector<Heading> headings;  ///< The last two.
    std::optional<Problem> suspect; ///< What to report if no header follows.
    Example comma, point;
    bool commas_are_decimal = false;
    bool points_are_decimal = false;
};

void write_table(const TypeInfo& type, const void* array, std::ostream& out, char separator) {
    const NumbersToSave numbers(type, array);
    // An empty file is what a failed export leaves, and is refused.
    if (numbers.count == 0) return void(out << '\n');
    const std::size_t columns = numbers.count / numbers.dimensions.front();
    std::string cell;
    for (std::size_t i = 0; i < numbers.count; ++i) {
        cell.clear();
        append_number(cell, numbers.scalar, numbers.at(i));
        out << (cell += (i + 1) % columns == 0 ? '\n' : separator);
    }
}

} // namespace

void read_table(const TypeInfo& type, void* array, const std::string& path) {
    TableReader table(path, type.element->scalar);
    const std::uint64_t width = type.element->width;
    Dimensions dimensions{table.rows, table.columns};
    if (width > 1 && type.rank == 1 && table.rows == 0) dimensions = {0, width};
    if (width > 1 && type.rank == 2 && table.columns % width == 0)
        dimensions = {table.rows, table.columns / width, width};
    table.numbers.move_to(NumbersToLoad(type, array, dimensions));
}

void write_csv(const TypeInfo& type, const void* array, std::ostream& out) {
    write_table(type, array, out, ',');
}

void write_tsv(const TypeInfo& type, const void* array, std::ostream& out) {
    write_table(type, array, out, '\t');
}

} // namespace Bacon::inline BACON_ABI::detail
