#include "messages/diagnostics.hh"

#include <algorithm>
#include <array>
#include <string_view>

namespace bacon {
namespace {

struct Row {
    Severity severity;
    std::string_view text;
};

constexpr std::array table{
#define MESSAGE(name, severity, text) Row{Severity::severity, text},
#include "messages/messages.def"
};

constexpr std::array severity_names{"note", "warning", "error"};

// A macro or a generated file can make a line, or a name, of any length.
constexpr std::size_t longest_text = 400;
constexpr std::size_t context_around_caret = 120;

const Row& row_of(Message message) { return table.at(static_cast<std::size_t>(message)); }

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// Keeps control characters away from the terminal.
std::string printable(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; },
        ' ');
    return result;
}

std::string quote_with_caret(std::string_view line, int column) {
    const std::size_t caret = std::min<std::size_t>(std::max(column, 1) - 1, line.size());
    const std::size_t first = caret - std::min(caret, context_around_caret);
    std::string indent;
    for (const char byte : line.substr(first, caret - first))
        if (!continues_character(byte)) indent += byte == '\t' ? '\t' : ' ';
    return fmt::format("{}\n{}^\n", printable(line.substr(first, 2 * context_around_caret)),
                       indent);
}

} // namespace

bool is_within(Location where, Location first, Location last) {
    const auto order = [](Location place) { return std::pair(place.line, place.column); };
    return where.line > 0 && where.file == first.file && where.file == last.file &&
           order(first) <= order(where) && order(where) <= order(last);
}

std::string_view SourceFile::line(int number) const {
    std::string_view rest = text;
    for (; number > 1; --number) {
        const std::size_t end = rest.find_first_of("\r\n");
        if (end == std::string_view::npos) return {};
        rest.remove_prefix(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    return rest.substr(0, rest.find_first_of("\r\n"));
}

int Diagnostics::add_file(SourceFile file) {
    sources.push_back(std::move(file));
    return static_cast<int>(sources.size()) - 1;
}

void Diagnostics::add(Location where, Message message, fmt::format_args arguments) {
    const Row& row = row_of(message);
    Line line{where, row.severity, printable(fmt::vformat(row.text, arguments))};
    if (line.text.size() > longest_text) line.text = line.text.substr(0, longest_text) + "...";
    if (row.severity == Severity::note) {
        if (takes_notes) entries.back().notes.push_back(std::move(line));
        return;
    }
    if (row.severity == Severity::error) ++error_reports;
    const bool is_new =
        !is_muted(where) && seen.emplace(where.file, where.line, where.column, line.text).second;
    takes_notes = is_new && ++(row.severity == Severity::error ? errors : warnings) <= limit;
    if (takes_notes) entries.push_back({std::move(line)});
}

void Diagnostics::offer(Fix fix) {
    if (takes_notes) entries.back().fixes.push_back(std::move(fix));
}

bool Diagnostics::is_muted(Location where) const {
    return is_deaf || std::ranges::any_of(muted, [&](const auto& stretch) {
               return is_within(where, stretch.first, stretch.second);
           });
}

std::vector<Location> Diagnostics::places_of_errors() const {
    std::vector<Location> places;
    for (const Entry& entry : entries)
        if (entry.severity == Severity::error) places.push_back(entry.where);
    return places;
}

std::string Diagnostics::render(const Line& line) const {
    const char* severity = severity_names.at(static_cast<std::size_t>(line.severity));
    const Location& where = line.where;
    if (where.line == 0) return fmt::format("bacon: {}: {}\n", severity, line.text);
    const SourceFile& file = sources.at(where.file);
    return fmt::format("{}:{}:{}: {}: {}\n{}", file.name, where.line, where.column, severity,
                       line.text, quote_with_caret(file.line(where.line), where.column));
}

std::vector<Diagnostics::Entry> Diagnostics::in_order() const {
    // Included files come first, since an error in one is often the cause of those in its user.
    std::vector<Entry> sorted = entries;
    std::ranges::stable_sort(sorted, {}, [](const Entry& entry) {
        const Location& where = entry.where;
        return std::tuple(where.file == 0, where.file, where.line, where.column);
    });
    if (is_full()) {
        const Row& row = row_of(Message::too_many_errors);
        sorted.push_back({{{}, row.severity, fmt::format(fmt::runtime(row.text), limit)}});
    }
    return sorted;
}

std::string Diagnostics::render() const {
    std::string text;
    for (const Entry& entry : in_order()) {
        text += render(entry);
        for (const Line& note : entry.notes) text += render(note);
    }
    return text;
}

} // namespace bacon
