#include "io/table_layout.hh"

#include "io/cell_kind.hh"
#include "io/headings.hh"
#include "io/row_labels.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr char one_column = '\t'; // As a separator, it leaves commas and spaces in their cell.

bool is_numeric(std::string_view cell) { return kind_of(cell) == CellKind::number; }

/// pandas' header for an index, and columns that have no names: `,0,1,2`.
bool is_numbered_header(const Cells& cells) {
    for (std::size_t i = 1; i < cells.size(); ++i)
        if (cells[i] != std::to_string(i - 1)) return false;
    return cells.size() > 1 && cells.front().empty();
}

/// One word, but for a unit: `Wert`, `Höhe (m)`, `Höhe in m`.
bool is_column_name(std::string_view text) {
    text = text.substr(0, std::min(text.find_first_of("([,/"), text.find(" in ")));
    return trimmed(text).find_first_of(" |") == text.npos && text.find("\u3000") == text.npos;
}

class LayoutFinder {
  public:
    LayoutFinder(TableRows& rows, const TypeInfo& type) : rows(rows), type(type) {}

    TableLayout find() {
        while (rows.next()) {
            if (starts_records()) return layout_from_here();
            headings.push_back(rows.raw());
            has_numbered_header = is_numbered_header(rows.cells());
        }
        if (go_back_to_labelled_row()) return layout_from_here();
        blame_first_record(headings);
        if (!headings.empty()) throw Problem{"holds no row of numbers"};
        return {};
    }

  private:
    [[nodiscard]] bool starts_records() const {
        const Cells& cells = rows.cells();
        if (cells.empty() || is_numbered_header(cells)) return false;
        if (has_numbered_header) return true;
        if (is_numeric(*std::ranges::find_if_not(cells, &std::string_view::empty))) return true;
        if (headings.empty()) return false;
        if (rows.raw().separator == ' ' && has_quoted_row_name(headings.back(), rows.raw()))
            return true;
        return cells.size() > 1 && std::all_of(cells.begin() + 1, cells.end(), is_numeric) &&
               is_first_name_empty(headings.back(), rows.raw());
    }

    /// `Oslo,,` and `"Year",2024` pass for headings, until no row of plain numbers follows.
    bool go_back_to_labelled_row() {
        const auto is_labelled = [](const RawRow& header, const RawRow& row) {
            if (has_quoted_row_name(header, row)) return true;
            if (!is_first_name_empty(header, row)) return false;
            const Heading record(row, row.separator);
            return !record.cells.empty() && !record.cells.front().empty();
        };
        const auto header = std::ranges::adjacent_find(headings, is_labelled);
        if (header == headings.end()) return false;
        rows.put_back({std::move_iterator(header + 1), std::move_iterator(headings.end())});
        headings.erase(header + 1, headings.end());
        has_numbered_header = false;
        return rows.next();
    }

    TableLayout layout_from_here() {
        const RawRow first = rows.raw();
        looked_at = {first};
        TableLayout layout{first.separator};
        if (first.separator == ',') layout.separator = separator_under_one_name();
        if (first.separator == ' ' && !rows.is_txt_file()) check_spaces_separate();
        rows.put_back(std::move(looked_at));
        if (headings.empty()) return layout;

        const RawRow& header = headings.back();
        const std::vector<std::string> cells = Heading(first, layout.separator).cells;
        if (has_quoted_row_name(header, first)) {
            check_headings(headings, first, layout.separator, cells.size() - 1);
            return {layout.separator, FirstColumn::any_labels};
        }
        layout.may_have_row_names = may_have_bare_row_name(header, first);

        const std::size_t names = Heading(header, first.separator).cells.size();
        const bool has_labels = is_first_name_empty(header, first);
        if (has_labels && cells.size() < names) throw first_empty_cell(cells, first.line);
        if (has_labels) layout.first_column = unnamed_column(cells.front(), cells.size());
        if (!has_numbered_header || (!has_labels && cells.front() != "0"))
            check_headings(headings, first, layout.separator, cells.size());
        else if (!has_labels)
            throw Problem{"has " + counted(cells.size(), "column") + ", but the header above has " +
                              std::to_string(names),
                          first.line};
        return layout;
    }

    bool look_further() {
        if (!rows.next()) return false;
        looked_at.push_back(rows.raw());
        return true;
    }

    /// `1 234` is two numbers if a header names two, or if some row cannot be one number.
    void check_spaces_separate() {
        if (!headings.empty() &&
            Heading(headings.back(), ' ').cells.size() == rows.cells().size() &&
            !is_column_name(headings.back().text))
            return;
        do {
            if (!may_group_thousands(trimmed(rows.raw().text), ' ')) return;
        } while (look_further());
        throw Problem{
            "the space in " + excerpt(trimmed(looked_at.front().text)) +
                " may separate cells or thousands; put commas between cells, or use no mark",
            looked_at.front().line};
    }

    [[nodiscard]] FirstColumn unnamed_column(std::string_view label, std::size_t width) const {
        const CellKind kind = kind_of(label);
        if (kind == CellKind::word || kind == CellKind::date) return FirstColumn::row_names;
        if (has_numbered_header) return FirstColumn::row_numbers;
        // Columns go by position, so numbers are data wherever the array has room for them.
        const std::size_t components = type.element->width;
        const bool is_surplus = type.rank == 1 ? width == components + 1 : width % components == 1;
        return is_surplus ? FirstColumn::any_labels : FirstColumn::data;
    }

    /// Under `Wert`, the row `1,5` is one number. Under a title, it is two.
    char separator_under_one_name() {
        if (headings.empty()) return ',';
        const Heading header(headings.back(), headings.back().separator);
        const bool is_padded = Heading(headings.back(), ',').padded_width > 1;
        if (header.cells.size() != 1 || is_padded || !takes_one_real_column()) return ',';
        if (rows.raw().text.ends_with(',')) return ',';
        if (kind_of(header.cells[0]) == CellKind::date) return ',';
        if (with_plain_commas(header.cells[0]) != header.cells[0]) return ','; // Several names.

        bool has_comma = false, is_certain = false;
        do {
            const std::string_view text = trimmed(rows.raw().text);
            if (!respelt_number(text) && !may_group_thousands(text, '.')) {
                if (rows.cells().size() > 1) return ',';
                is_certain = true;
            } else if (rows.cells().size() > 1) {
                has_comma = true;
                const std::string_view fraction = rows.cells()[1];
                is_certain |= fraction.size() > 1 && fraction.starts_with('0');
            }
        } while (!is_certain && look_further());
        // Two columns of several rows make no list.
        is_certain |= type.rank == 1 && looked_at.size() > 1;
        return is_certain || !has_comma ? one_column : separator_by_heading(header);
    }

    /// When every row could be either.
    [[nodiscard]] char separator_by_heading(const Heading& header) const {
        const RawRow& first = looked_at.front();
        const std::int64_t spacing = looked_at.size() > 1 ? looked_at[1].line - first.line : 1;
        if (first.line - header.line > spacing) return ','; // A title stands apart.
        const auto has_two_names = [](const RawRow& row) {
            return Heading(row, ',').cells.size() == 2;
        };
        if (is_column_name(header.cells[0]) && std::ranges::none_of(headings, has_two_names))
            return one_column;
        throw Problem{excerpt(first.text) + " may be one number under the name " +
                          excerpt(header.cells[0]) +
                          ", or two under a title; use a decimal point, or name both columns",
                      first.line};
    }

    [[nodiscard]] bool takes_one_real_column() const {
        const TypeInfo& element = *type.element;
        return element.width == 1 &&
               (element.scalar == Scalar::f32 || element.scalar == Scalar::f64 ||
                element.scalar == Scalar::f16);
    }

    TableRows& rows;
    const TypeInfo& type;
    std::vector<RawRow> headings;
    std::deque<RawRow> looked_at; ///< Records that were read to settle the separator.
    bool has_numbered_header = false;
};

} // namespace

TableLayout skip_headings(TableRows& rows, const TypeInfo& type) {
    const TableLayout layout = LayoutFinder(rows, type).find();
    rows.use_separator(layout.separator);
    return layout;
}

} // namespace Bacon::inline BACON_ABI::detail
