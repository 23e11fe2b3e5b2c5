#include "io/cells.hh"

#include "io/lines.hh"

#include <new>
#include <utility>

namespace Bacon::inline BACON_ABI::detail {

CellSplitter::CellSplitter() {
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_blk_size(&parser, 1 << 20);
}

CellSplitter::~CellSplitter() { csv_free(&parser); }

void CellSplitter::feed(std::string_view bytes) {
    const auto end_cell = [](void* cell, std::size_t size, void* owner) {
        auto& self = *static_cast<CellSplitter*>(owner);
        self.text.append(static_cast<const char*>(cell), size);
        self.ends.push_back(self.text.size());
    };
    const auto end_row = [](int, void* owner) {
        static_cast<CellSplitter*>(owner)->finished = true;
    };
    // The parser is not strict, so it can only run out of memory.
    if (csv_parse(&parser, bytes.data(), bytes.size(), end_cell, end_row, this) < bytes.size())
        throw std::bad_alloc();
}

void CellSplitter::split_plain(std::string_view line, char separator) {
    for (std::size_t start = 0, end = 0; end != line.npos; start = end + 1) {
        end = line.find(separator, start);
        row.push_back(trimmed(line.substr(start, end - start)));
    }
}

void CellSplitter::split_words(std::string_view line) {
    for (std::string_view word; !(word = take_quoted_word(line)).empty();)
        row.push_back(is_quoted(word) ? trimmed(word.substr(1, word.size() - 2)) : word);
}

void CellSplitter::split_quoted(std::string_view line, char separator) {
    const bool starts_row = finished;
    if (starts_row) {
        text.clear();
        ends.clear();
        csv_set_delim(&parser, separator);
    }
    finished = false;
    feed(line);
    feed("\n");
    // libcsv takes a quote that has text after it, as in `"Big" run`, to be still open.
    if (starts_row && !finished && std::ranges::count(line, '"') % 2 == 0) {
        csv_fini(&parser, nullptr, nullptr, nullptr);
        finished = true;
        return split_plain(line, separator);
    }
    for (std::size_t i = 0, start = 0; finished && i < ends.size(); start = ends[i++])
        row.push_back(trimmed({text.data() + start, ends[i] - start}));
}

std::string_view take_quoted_word(std::string_view& text) {
    text = trimmed(text);
    if (!text.starts_with('"')) return take_word(text);
    for (std::size_t i = 1; i < text.size(); ++i) {
        const std::string_view rest = text.substr(i);
        if (rest.starts_with("\\\"") || rest.starts_with("\"\"")) {
            ++i; // A quote inside the word, as R and pandas escape it.
        } else if (rest[0] == '"' && (rest.size() == 1 || is_blank(rest[1]))) {
            return std::exchange(text, rest.substr(1)).substr(0, i + 1);
        }
    }
    return take_word(text);
}

char separator_of(std::string_view line, char otherwise) {
    bool in_quotes = false, has_tab = false, pads_commas = false;
    char previous = '\t';
    for (const char c : line) {
        const bool starts_cell = previous == ',' || previous == '\t' || previous == '"';
        if (c == '"' && (in_quotes || starts_cell)) in_quotes = !in_quotes;
        if (c == ';' && !in_quotes) return ';';
        if (c == '\t' && !in_quotes) (previous == ',' ? pads_commas : has_tab) = true;
        if (c != ' ') previous = c;
    }
    return has_tab && !pads_commas ? '\t' : otherwise;
}

bool CellSplitter::add_line(std::string_view line, char separator) {
    row.clear();
    // libcsv copies byte by byte, which would double the time for a table of plain numbers.
    if (separator == ' ')
        split_words(line);
    else if (!finished || line.find('"') != line.npos)
        split_quoted(line, separator);
    else
        split_plain(line, separator);
    padded_size = row.size();
    while (!row.empty() && row.back().empty()) row.pop_back();
    return finished;
}

} // namespace Bacon::inline BACON_ABI::detail
