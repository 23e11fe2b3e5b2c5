#include "io/cells.hh"

#include "io/lines.hh"

#include <new>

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
    for (std::string_view word; !(word = take_word(line)).empty();) row.push_back(word);
}

void CellSplitter::split_quoted(std::string_view line, char separator) {
    if (finished) {
        text.clear();
        ends.clear();
        csv_set_delim(&parser, separator);
    }
    finished = false;
    feed(line);
    feed("\n");
    for (std::size_t i = 0, start = 0; finished && i < ends.size(); start = ends[i++])
        row.push_back(trimmed({text.data() + start, ends[i] - start}));
}

char separator_of(std::string_view line, char otherwise) {
    bool is_quoted = false, has_tab = false, pads_commas = false;
    char previous = '\t';
    for (const char c : line) {
        const bool starts_cell = previous == ',' || previous == '\t' || previous == '"';
        if (c == '"' && (is_quoted || starts_cell)) is_quoted = !is_quoted;
        if (c == ';' && !is_quoted) return ';';
        if (c == '\t' && !is_quoted) (previous == ',' ? pads_commas : has_tab) = true;
        if (c != ' ') previous = c;
    }
    return has_tab && !pads_commas ? '\t' : otherwise;
}

bool CellSplitter::add_line(std::string_view line, char separator) {
    row.clear();
    // libcsv copies byte by byte, which would double the time for a table of plain numbers.
    if (!finished || line.find('"') != line.npos)
        split_quoted(line, separator);
    else if (separator == ' ')
        split_words(line);
    else
        split_plain(line, separator);
    padded_size = row.size();
    while (!row.empty() && row.back().empty()) row.pop_back();
    return finished;
}

} // namespace Bacon::inline BACON_ABI::detail
