#include "io/table_rows.hh"

#include "io/cell_kind.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// As `numpy.savetxt` writes a row.
bool is_numbers_between_spaces(std::string_view line) {
    if (line.find_first_of(",;\t") != line.npos) return false;
    int count = 0;
    for (std::string_view word; !(word = take_word(line)).empty(); ++count)
        if (kind_of(word) != CellKind::number) return false;
    return count > 1;
}

/// As R's `write.table` writes a header or a row: `"x" "y"`, `"Oslo, N" 1,5 NA`.
bool is_quotes_between_spaces(std::string_view line) {
    if (line.find('\t') != line.npos) return false;
    int count = 0;
    bool has_quotes = false;
    for (std::string_view word; !(word = take_quoted_word(line)).empty(); ++count) {
        const CellKind kind = kind_of(word);
        if (is_quoted(word))
            has_quotes = true;
        else if (word.starts_with(',') || (kind != CellKind::number && kind != CellKind::missing))
            return false;
    }
    return has_quotes && count > 1;
}

/// A comment, bare separators, or Excel's `sep=;`.
bool is_skipped(std::string_view line) {
    if (line.starts_with("sep=")) line.remove_prefix(4);
    return line.starts_with("# ") || line.find_first_not_of(",;\t ") == line.npos;
}

} // namespace

TableRows::TableRows(const std::string& path) : lines(path), extension(extension_of(path)) {
    if (lines.is_empty_file()) throw Problem{"the file is empty"};
}

bool TableRows::next() {
    if (again.empty()) return read_row();
    row = std::move(again.front());
    again.pop_front();
    if (splitter.add_line(row.text, separator.value_or(row.separator))) return true;
    throw Problem{"a quote is never closed", row.line};
}

void TableRows::put_back(std::deque<RawRow> rows) {
    for (; !rows.empty(); rows.pop_back()) again.push_front(std::move(rows.back()));
}

bool TableRows::read_row() {
    while (const auto line = lines.next()) {
        if (!splitter.is_inside_quotes()) {
            if (is_skipped(*line)) continue;
            row.line = lines.number();
            row.separator = separator ? *separator : suggested_by(*line);
            row.text.clear();
        }
        if (!separator) row.text.append(row.text.empty() ? "" : "\n").append(*line);
        if (!splitter.add_line(*line, row.separator)) continue;
        if (!cells().empty() || trimmed(*line) == "\"\"") return true;
    }
    if (splitter.is_inside_quotes()) throw Problem{"a quote is never closed", row.line};
    return false;
}

char TableRows::suggested_by(std::string_view line) const {
    if (is_numbers_between_spaces(line) || is_quotes_between_spaces(line)) return ' ';
    return separator_of(line, extension == ".tsv" ? '\t' : ',');
}

} // namespace Bacon::inline BACON_ABI::detail
