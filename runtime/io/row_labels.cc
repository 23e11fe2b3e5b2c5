#include "io/row_labels.hh"

#include "io/cell_kind.hh"
#include "io/headings.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

bool is_one_name_short(const Heading& names, const Heading& record) {
    return names.padded_width == names.cells.size() &&
           names.cells.size() + 1 == record.cells.size();
}

} // namespace

bool is_first_name_empty(const RawRow& header, const RawRow& row) {
    const std::vector<std::string> names = Heading(header, row.separator).cells;
    if (std::ranges::count(names, "") != 1 || !names.front().empty()) return false;
    const Heading record(row, row.separator);
    return record.cells.size() <= names.size() && names.size() <= record.padded_width;
}

bool has_quoted_row_name(const RawRow& header, const RawRow& row) {
    if (!header.text.starts_with('"') || !row.text.starts_with('"')) return false;
    const Heading record(row, row.separator);
    // Other programs quote every cell, or a number for its decimal comma.
    return is_one_name_short(Heading(header, row.separator), record) &&
           std::ranges::count(row.text, '"') < 2 * std::ssize(record.cells) &&
           !respelt_number(record.cells.front());
}

bool may_have_bare_row_name(const RawRow& header, const RawRow& row) {
    if (row.separator != ' ' || header.line + 1 != row.line) return false;
    const Heading names(header, ' ');
    const auto is_of_title = [](const std::string& word) {
        return kind_of(word) == CellKind::number || kind_of(word) == CellKind::date;
    };
    return is_one_name_short(names, Heading(row, ' ')) &&
           std::ranges::none_of(names.cells, is_of_title);
}

} // namespace Bacon::inline BACON_ABI::detail
